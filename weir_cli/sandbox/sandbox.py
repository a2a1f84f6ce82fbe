"""The whole sandbox: which servers it has, and the order in which they start."""

import dataclasses
import functools
import re
from pathlib import Path
from typing import Any, Self

from weir_cli.sandbox import connect, pod_runner, tools
from weir_cli.sandbox.control_plane import ControlPlane
from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.folder import Folder
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.kafka_config import KafkaOptions
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.processes import Processes, Server
from weir_cli.sandbox.prometheus import Prometheus
from weir_cli.sandbox.weir import USERS, Weir


class Sandbox:
    """As a context manager it is up for the block, and dies with this process. After `up` it outlives it.

    Servers go by name: `etcd`, `kube-apiserver`, `kube-controller-manager`, `pod-runner`, `prometheus`, `kafka`,
    `connect`, `adapter` and `controller`. A further replica of the last four is `NAME-2`, and so on.
    """

    def __init__(self, directory: Path, options: SandboxOptions | None = None) -> None:
        self.options = options or SandboxOptions()
        self.folder = Folder(directory)
        self.processes = Processes(self.folder.state)
        self.control_plane = ControlPlane(self.processes)
        self.kafka = KafkaCluster(self.folder.state, KafkaOptions(brokers=self.options.brokers), self.processes)
        self.prometheus = Prometheus(self.folder.state, processes=self.processes)
        self.weir = Weir(self.processes, self.control_plane, self.options.metrics_api, self.options.rules)

    @classmethod
    def attach(cls, directory: Path) -> Self:
        """The sandbox that another process started."""
        folder = Folder(directory)
        if not (folder.holds_sandbox() and folder.env_file.exists() and Processes(folder.state).pids()):
            raise SandboxError(f"no sandbox is running in {folder.path}")
        return cls(directory, folder.options())

    def __enter__(self) -> Self:
        self.up(detach=False)
        return self

    def __exit__(self, *_: object) -> None:
        self.down()

    def up(self, *, detach: bool = True) -> None:
        """Return when every server is ready. On any failure or interrupt, none is left running."""
        with self.folder.claim(self.options):
            self._download()
            self.processes.guard()
            try:
                self.control_plane.prepare(list(USERS.values()))
                self.prometheus.configure(self.weir.scrape_jobs() if self.options.has("weir") else ())
                self.processes.in_parallel(
                    self._start_kubernetes,
                    functools.partial(self._start_each, "kafka", "connect"),
                    functools.partial(self._start_each, "prometheus"),
                )
                self.folder.write_env(self.env)
            except BaseException:
                self.down()
                raise
            if detach:
                self.processes.release()

    def down(self) -> list[str]:
        """Kill every server and return their names. The logs stay."""
        if not self.folder.holds_sandbox():
            return []
        names = self.processes.close()
        self.folder.env_file.unlink(missing_ok=True)
        return names

    def start(self, name: str, *arguments: str, wait: bool = True) -> None:
        """Start one server, on the ports and data it had before.

        `arguments` follow its usual ones, for this run only. A Connect worker takes `key=value` properties, and a
        broker takes none.
        """
        try:
            if brokers := self._brokers(name):
                self.kafka.start(*brokers)
            else:
                self.processes.start(self._server(name, arguments), wait=wait)
            if name == "adapter" and wait:
                self.weir.wait_until_available()
        finally:
            self._refresh_env()

    def stop(self, name: str) -> None:
        """Shut one server down cleanly. It may be stopped already."""
        if brokers := self._brokers(name):
            self.kafka.stop(*brokers)
        self.processes.stop(name)
        self._refresh_env()

    def restart(self, name: str, *arguments: str) -> None:
        self.stop(name)
        self.start(name, *arguments)

    def kill(self, name: str) -> None:
        self.processes.kill(name)
        self._refresh_env()

    def freeze(self, name: str) -> None:
        self.processes.freeze(name)

    def thaw(self, name: str) -> None:
        self.processes.thaw(name)

    def log(self, name: str) -> str:
        """All that a server has logged, over all its runs."""
        return self.processes.log(name).read_text(errors="replace")

    def connect_url(self, name: str = "connect") -> str:
        return connect.worker_url(self.kafka, name)

    @property
    def env(self) -> dict[str, Any]:
        """The content of `env.json`. What was left out has None for its address."""
        plane, weir, has = self.control_plane, self.weir, self.options.has
        return {
            "kubeconfig": str(plane.kubeconfig),
            "bin": str(tools.kubernetes_bin()),
            "apiserver": plane.url,
            "kafka": self.kafka.bootstrap() if has("kafka") else None,
            "connect": self.connect_url() if has("connect") else None,
            "prometheus": self.prometheus.url if has("prometheus") else None,
            "adapter": weir.url("adapter") if has("weir") else None,
            "adapter_metrics": weir.metrics_url("adapter") if has("weir") else None,
            "controller": weir.url("controller") if has("weir") else None,
            "controller_metrics": weir.metrics_url("controller") if has("weir") else None,
            "metrics_token_file": str(weir.metrics_token_file) if has("weir") else None,
            "ca": str(plane.authority.cert),
            "front_proxy_ca": str(plane.front_proxy_authority.cert),
            "front_proxy_cert": str(plane.front_proxy.cert),
            "front_proxy_key": str(plane.front_proxy.key),
            "audit_log": str(plane.audit_log),
            "logs": str(self.folder.state / "logs"),
            "pids": self.processes.pids(),
        }

    def _refresh_env(self) -> None:
        if self.folder.env_file.exists():
            self.folder.write_env(self.env)

    def _download(self) -> None:
        """In the calling thread, where Ctrl-C can stop it."""
        tools.kubernetes_bin()
        if self.options.has("prometheus"):
            tools.prometheus()
        if self.options.has("kafka"):
            tools.java_home()
            tools.kafka_jars()
        if self.options.has("connect"):
            tools.sink_plugin()

    def _start_each(self, *names: str) -> None:
        for name in filter(self.options.has, names):
            if name == "kafka":
                self.kafka.start()
            else:
                self.start(name)

    def _start_kubernetes(self) -> None:
        self._start_each("etcd", "kube-apiserver")
        if self.options.has("weir"):
            self.weir.install()
        # kube-controller-manager comes after the CRDs, because it looks for new kinds only every 30 s.
        names = ("kube-controller-manager", "pod-runner", "adapter", "controller")
        self.processes.in_parallel(*(functools.partial(self._start_each, name) for name in names))

    def _brokers(self, name: str) -> list[int]:
        return [broker for broker in self.kafka.brokers if self.kafka.name(broker) == name]

    def _server(self, name: str, arguments: tuple[str, ...]) -> Server:
        plane, options = self.control_plane, self.options
        match name, re.sub(r"-\d+$", "", name):
            case _, "connect":
                return connect.worker(self.kafka, name, arguments)
            case _, "adapter":
                server = self.weir.adapter(name)
            case _, "controller":
                server = self.weir.controller(name, options.sync_period)
            case "etcd", _:
                server = plane.etcd()
            case "kube-apiserver", _:
                server = plane.apiserver()
            case "kube-controller-manager", _:
                server = plane.controller_manager(options.sync_period, options.controller_manager_flags)
            case "prometheus", _:
                server = self.prometheus.server()
            case "pod-runner", _:
                server = pod_runner.server(self.processes, self.kafka.bootstrap())
            case _:
                raise SandboxError(f"the sandbox has no server named {name}")
        return dataclasses.replace(server, command=[*server.command, *arguments])
