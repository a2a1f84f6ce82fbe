"""Drive a sandbox's Kubernetes and Connect from a test."""

import contextlib
import json
import subprocess
from pathlib import Path

from tests.support.waiting import eventually
from weir_cli.sandbox.connect import SINK_CLASS, SINK_RATE, SOURCE_CLASS, ConnectClient, connector_path
from weir_cli.sandbox.kube import ApiError, KubeClient
from weir_cli.sandbox.processes import local_environment
from weir_cli.sandbox.web import WebClient
from weir_cli.sandbox.weir import USERS
from weir_cli.sandbox.workloads import consumer_annotations, deployment

__all__ = [
    "SINK_CLASS",
    "SINK_RATE",
    "SOURCE_CLASS",
    "ApiError",
    "Cluster",
    "Connect",
    "WebClient",
    "consumer_annotations",
    "deployment",
    "restarted",
    "stopped",
]


class Cluster(KubeClient):
    """The admin's client, or a token's. `apply`, `create`, `get`, `items`, `patch` and `delete` are inherited."""

    def __init__(self, sandbox, token=None):
        super().__init__(sandbox.control_plane.client(token).web)
        self.sandbox = sandbox

    def raw(self, path, headers=None):
        """A GET that does not raise: the response has `status`, `text`, `headers` and `json()`."""
        return self.web.get(path, headers)

    def as_service_account(self, name, namespace):
        """A client for a new ServiceAccount, which has no permissions yet."""
        self.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}, namespace)
        return Cluster(self.sandbox, self.token(name, namespace))

    def replicas(self, name, namespace, kind="Deployment"):
        """`spec.replicas`, or None if there is no such object."""
        found = self.get(kind, name, namespace)
        return found and found["spec"]["replicas"]

    def condition(self, kind, name, namespace, condition_type):
        """One of an object's conditions, or {}."""
        conditions = (self.get(kind, name, namespace) or {}).get("status", {}).get("conditions") or []
        return next((condition for condition in conditions if condition["type"] == condition_type), {})

    def events(self, kind, name, namespace):
        return self.items("Event", namespace, fields=f"involvedObject.kind={kind},involvedObject.name={name}")

    def writes(self, server, namespace=None):
        """The audit events of each write that `adapter` or `controller` has tried, oldest first."""
        lines = self.sandbox.control_plane.audit_log.read_text().split("\n")[:-1]
        return [
            event
            for event in map(json.loads, lines)
            if event["user"]["username"] == USERS[server]
            and namespace in (None, event.get("objectRef", {}).get("namespace"))
        ]

    def kubectl(self, *arguments, stdin=None, check=True):
        """Runs as the admin, and returns the CompletedProcess."""
        return self._run("kubectl", arguments, stdin, check)

    def helm(self, *arguments, stdin=None, check=True):
        return self._run("helm", arguments, stdin, check)

    def _run(self, program, arguments, stdin, check):
        result = subprocess.run(
            [Path(self.sandbox.env["bin"]) / program, *arguments],
            input=stdin or "",
            env=local_environment() | self.sandbox.weir.helm_environment(),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert not check or result.returncode == 0, f"{program} {' '.join(map(str, arguments))}: {result.stderr}"
        return result


class Connect(ConnectClient):
    """Remembers the connectors that it makes, so that they can be deleted after a test."""

    def __init__(self, url):
        super().__init__(url)
        self.created = set()

    def put(self, name, config):
        self.created.add(name)
        super().put(name, config)

    def tasks_max(self, name):
        return int(self.config(name)["tasks.max"])

    def runs(self, name, tasks, timeout=60):
        """Wait until `tasks.max` is this, and so many tasks run."""

        def counts():
            assert (self.tasks_max(name), self.running_tasks(name)) == (tasks, tasks)
            return True

        eventually(counts, timeout)

    def status(self, name):
        return self.web.get(connector_path(name, "status")).json()

    def command(self, name, verb):
        """`pause`, `stop` or `resume`."""
        self._call("PUT", connector_path(name, verb))


@contextlib.contextmanager
def stopped(sandbox, name):
    """The server is down for the block, and ready again after it."""
    sandbox.stop(name)
    try:
        yield
    finally:
        if not sandbox.processes.running(name):
            sandbox.start(name)


@contextlib.contextmanager
def restarted(sandbox, name, *arguments):
    """The server runs with more arguments for the block, and is as it was after it. Also starts `adapter-2`."""
    was_running = sandbox.processes.running(name)
    try:
        sandbox.restart(name, *arguments)
        yield
    finally:
        sandbox.stop(name)
        if was_running:
            sandbox.start(name)
