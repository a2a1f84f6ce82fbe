"""Weir in the sandbox: the chart is really installed, and the servers run locally under its ServiceAccounts."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from weir_cli.charts import chart_directory
from weir_cli.sandbox import tools
from weir_cli.sandbox.control_plane import ControlPlane
from weir_cli.sandbox.folder import Folder
from weir_cli.sandbox.kube import KubeClient
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.pki import LOOPBACK, KeyPair
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server
from weir_cli.sandbox.prometheus import Prometheus
from weir_cli.sandbox.web import WebClient

NAMESPACE = "weir-system"
RELEASE = "weir"
USERS = {role: f"system:serviceaccount:{NAMESPACE}:{RELEASE}-{role}" for role in ("adapter", "controller")}

_OURS = f"app.kubernetes.io/instance={RELEASE}"
_WEBHOOK = f"{RELEASE}-webhook"
_API_SERVICES = f"{RELEASE}-apiservices"
_SCRAPER = "prometheus"
_TEAM = "team"
_HISTORY = "history"


class Weir:
    """Replicas are named `adapter`, `adapter-2` and so on. Only the first is behind the Service."""

    def __init__(
        self, processes: Processes, control_plane: ControlPlane, metrics_api: str, rules: str | None = None
    ) -> None:
        self._processes = processes
        self._control_plane = control_plane
        self._metrics_api = metrics_api
        self._rules = rules
        self._ports = Ports(processes.directory)
        self.values_file = processes.directory / "values.json"
        self.metrics_token_file = processes.directory / "metrics.token"

    @property
    def serving(self) -> KeyPair:
        return self._control_plane.authority.files("adapter")

    def url(self, name: str) -> str:
        """An adapter's secure port, or a controller's probes."""
        return f"{_scheme(name)}://{self._address(name)}"

    def metrics_url(self, name: str) -> str:
        return f"{_scheme(name)}://{self._address(f'{name}.metrics')}"

    def webhook_url(self, name: str) -> str:
        return f"https://{self._address(f'{name}.webhook')}"

    def helm_environment(self) -> dict[str, str]:
        """Points kubectl and helm at the sandbox, and keeps them out of the user's home."""
        home = self._processes.directory / "clients"
        folders = ("KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME")
        return {"KUBECONFIG": str(self._control_plane.kubeconfig)} | {name: str(home) for name in folders}

    def install(self) -> None:
        self.values_file.write_text(json.dumps(self._values(), indent=2))
        command = [str(tools.kubernetes_bin() / "helm"), "install", RELEASE, str(chart_directory())]
        flags = [f"--namespace={NAMESPACE}", "--create-namespace", f"--values={self.values_file}"]
        self._processes.run(Server("helm", [*command, *flags], env=self.helm_environment()))
        client = self._control_plane.client()
        for role in USERS:
            self._control_plane.write_kubeconfig(role, client.token(f"{RELEASE}-{role}", NAMESPACE))
        self._authorize_scraper(client)
        if not self._options.has("controller"):
            self._register_apis(client)
        kinds = [definition["spec"]["names"]["kind"] for definition in client.items("CustomResourceDefinition")]
        self._processes.wait_until("kube-apiserver", lambda: all(map(client.knows, kinds)), "serving Weir's kinds")
        if self._options.has("prometheus"):
            self._connect_history(client)

    def adapter(self, name: str) -> Server:
        flags = ["--bind-address", "127.0.0.1", "--secure-port", str(self._ports[name])]
        flags += ["--tls-cert-file", str(self.serving.cert), "--tls-private-key-file", str(self.serving.key)]
        if self._rules:
            flags += ["--rules", self._rules, "--prometheus-url", self._prometheus_url]
            flags += ["--metrics-relist-interval", "3s", "--metrics-max-age", "10m", "--discovery-interval", "30s"]
        return self._server("adapter", name, [*flags, "--history-connection", _HISTORY, "--series-labels", _TEAM])

    def controller(self, name: str, sync_period: str) -> Server:
        flags = ["--metrics-api", self._metrics_api, "--probe-address", self._address(name)]
        flags += ["--hpa-sync-period", sync_period, "--enable-forecast-jobs", "true", "--enable-jobs", "true"]
        flags += ["--enable-cutoff", "true", "--enable-busy", "true", "--api-services", _API_SERVICES]
        flags += ["--webhook-service", _WEBHOOK, "--webhook-address", self._address(f"{name}.webhook")]
        flags += ["--webhook-tls-secret", f"{RELEASE}-adapter-tls-given"]
        flags += ["--keda", "true"] if self._options.keda else []
        return self._server("controller", name, flags)

    def wait_until_available(self) -> None:
        """Wait until kube-apiserver routes to the adapter, and lists its APIs in discovery."""
        client, next_nudge = self._control_plane.client(), 0.0

        def available() -> bool:
            nonlocal next_nudge
            discovered = client.discover()
            services = {service["metadata"]["name"]: service for service in client.items("APIService", labels=_OURS)}
            listed = client.items("ConfigMap", fields=f"metadata.name={_API_SERVICES}")
            if listed and listed[0]["data"].keys() != services.keys():
                return False
            waiting = [name for name, service in services.items() if not _is_available(service, discovered)]
            # After failed probes the aggregator backs off for up to 30 s, but any change makes it look again.
            if time.monotonic() > next_nudge:
                next_nudge = time.monotonic() + 1
                nudge = {"metadata": {"annotations": {"sandbox.weir.dev/probed": str(time.time())}}}
                for name in waiting:
                    client.patch("APIService", name, None, nudge)
            return not waiting

        self._processes.wait_until("adapter", available, "Available as an APIService", timeout=60)

    def scrape_jobs(self) -> list[dict[str, Any]]:
        return [
            {
                "job_name": "weir-adapter",
                "scheme": "https",
                "tls_config": {"ca_file": self._control_plane.authority.cert},
                "authorization": {"credentials_file": self.metrics_token_file},
                "static_configs": [{"targets": [self._address("adapter.metrics")]}],
            },
            {"job_name": "weir-controller", "static_configs": [{"targets": [self._address("controller.metrics")]}]},
        ]

    def _address(self, port_name: str) -> str:
        return f"127.0.0.1:{self._ports[port_name]}"

    def _server(self, role: str, name: str, flags: list[str]) -> Server:
        command = [
            *(sys.executable, "-m", "weir_cli", role),
            *("--kubeconfig", str(self._control_plane.kubeconfig_of(role))),
            *("--metrics-address", self._address(f"{name}.metrics")),
            *("--allow-cidr", "127.0.0.0/8", "--allow-cidr", "::1/128"),
            *("--weir-namespace", NAMESPACE),
            *flags,
        ]
        web = WebClient(self.url(name), self._control_plane.authority.cert)
        return Server(name, command, lambda: web.healthy("/readyz"))

    def _values(self) -> dict[str, Any]:
        authority = self._control_plane.authority
        hosts = [f"{service}.{NAMESPACE}.svc" for service in (f"{RELEASE}-adapter", _WEBHOOK)]
        pair = authority.issue("adapter", hosts=[*hosts, *LOOPBACK])
        local = {"type": "ExternalName", "externalName": "localhost"}
        values: dict[str, Any] = {
            "metricsApi": self._metrics_api,
            "apiServices": dict.fromkeys(("external", "custom"), self._metrics_api != "none"),
            "adapter": {"replicas": 1},
            "controller": {"replicas": 1},
            "history": {"clusterConnection": _HISTORY},
            "monitoring": {"labels": [_TEAM]},
            "jobs": {"enabled": True},
            "keda": dict.fromkeys(("enabled", "installCrds"), self._options.keda),
            "cutoff": {"enabled": True},
            "busy": {"enabled": True},
            "forecastJobs": {"enabled": True},
            "service": local | {"port": self._ports["adapter"]},
            "webhook": {
                "enabled": True,
                "namespaceSelector": {"matchLabels": {"weir.dev/admission": "true"}},
                "service": local | {"port": self._ports["controller.webhook"]},
            },
            "tls": {"ca": authority.cert.read_text(), "cert": pair.cert.read_text(), "key": pair.key.read_text()},
        }
        if self._rules:
            from metrics_adapter.rules.file import load_rules, read_bytes

            rules = load_rules(read_bytes(Path(self._rules)), self._rules)
            values["apiServices"] = {"external": True, "custom": True, "resource": bool(rules.usage)}
            # The adapter runs outside its pod and reads the file itself, so no such ConfigMap is needed.
            values["rules"] = {"existing": "sandbox-rules"}
        return values

    @property
    def _options(self) -> SandboxOptions:
        return Folder(self._processes.directory.parent).options()

    @property
    def _prometheus_url(self) -> str:
        return Prometheus(self._processes.directory, processes=self._processes).url

    def _register_apis(self, client: KubeClient) -> None:
        """As the controller would."""
        for listed in client.items("ConfigMap", NAMESPACE, fields=f"metadata.name={_API_SERVICES}"):
            for manifest in map(json.loads, listed["data"].values()):
                del manifest["metadata"]["ownerReferences"]
                client.create(manifest)

    def _connect_history(self, client: KubeClient) -> None:
        identity = {"apiVersion": "weir.dev/v1alpha1", "kind": "ClusterConnection", "metadata": {"name": _HISTORY}}
        client.apply(identity | {"spec": {"prometheus": {"url": self._prometheus_url}}})

    def _authorize_scraper(self, client: KubeClient) -> None:
        client.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": _SCRAPER}}, NAMESPACE)
        rbac = "rbac.authorization.k8s.io"
        client.apply(
            {
                "apiVersion": f"{rbac}/v1",
                "kind": "ClusterRoleBinding",
                "metadata": {"name": "sandbox-prometheus"},
                "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": f"{RELEASE}-metrics-scraper"},
                "subjects": [{"kind": "ServiceAccount", "name": _SCRAPER, "namespace": NAMESPACE}],
            }
        )
        self.metrics_token_file.write_text(client.token(_SCRAPER, NAMESPACE))


def _scheme(name: str) -> str:
    return "https" if name.startswith("adapter") else "http"


def _is_available(service: dict[str, Any], discovered: dict[str, dict[str, Any]]) -> bool:
    conditions = service.get("status", {}).get("conditions", [])
    version = discovered.get(f"/apis/{service['spec']['group']}/{service['spec']['version']}", {})
    return version.get("freshness") == "Current" and any(
        condition["type"] == "Available" and condition["status"] == "True" for condition in conditions
    )
