"""etcd, kube-apiserver and kube-controller-manager."""

import base64
import json
import secrets
from collections.abc import Sequence
from pathlib import Path

from weir_cli.sandbox import tools
from weir_cli.sandbox.kube import KubeClient
from weir_cli.sandbox.pki import LOOPBACK, Authority, KeyPair
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server
from weir_cli.sandbox.web import WebClient

_FRONT_PROXY = "front-proxy-client"
_MANAGER = "kube-controller-manager"


class ControlPlane:
    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._home = processes.directory
        self._ports = Ports(self._home)
        self.kubeconfig = self._home / "admin.kubeconfig"
        self.audit_log = self._home / "logs" / "audit.jsonl"

    @property
    def url(self) -> str:
        return f"https://127.0.0.1:{self._ports['kube-apiserver']}"

    @property
    def authority(self) -> Authority:
        """Signs every serving certificate, and client certificates for kube-apiserver."""
        return Authority(self._home / "pki")

    @property
    def front_proxy_authority(self) -> Authority:
        return Authority(self._home / "pki", "front-proxy-ca")

    @property
    def front_proxy(self) -> KeyPair:
        """The client certificate with which kube-apiserver calls the adapter."""
        return self.front_proxy_authority.files(_FRONT_PROXY)

    @property
    def admin_token(self) -> str:
        return str(json.loads(self.kubeconfig.read_text())["users"][0]["user"]["token"])

    def client(self, token: str | None = None) -> KubeClient:
        """As the admin, unless another token is given."""
        return KubeClient(WebClient(self.url, self.authority.cert, token or self.admin_token))

    def prepare(self, audited_users: Sequence[str]) -> None:
        """Write the keys, the tokens and the policy that logs each write by `audited_users`."""
        self.authority.issue("serving", hosts=LOOPBACK)
        self.authority.issue("service-accounts")
        self.front_proxy_authority.issue(_FRONT_PROXY)
        admin, manager = secrets.token_hex(24), secrets.token_hex(24)
        (self._home / "tokens.csv").write_text(f"{admin},admin,1,system:masters\n{manager},system:{_MANAGER},2\n")
        self.write_kubeconfig("admin", admin)
        self.write_kubeconfig(_MANAGER, manager)
        verbs = ["create", "update", "patch", "delete", "deletecollection"]
        policy = {
            "apiVersion": "audit.k8s.io/v1",
            "kind": "Policy",
            "omitStages": ["RequestReceived"],
            "rules": [{"level": "Metadata", "users": audited_users, "verbs": verbs}],
        }
        (self._home / "audit-policy.json").write_text(json.dumps(policy))

    def kubeconfig_of(self, user: str) -> Path:
        return self._home / f"{user}.kubeconfig"

    def write_kubeconfig(self, user: str, token: str) -> Path:
        ca = base64.b64encode(self.authority.cert.read_bytes()).decode()
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "sandbox", "cluster": {"server": self.url, "certificate-authority-data": ca}}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": user}}],
            "current-context": "sandbox",
        }
        path = self.kubeconfig_of(user)
        path.touch(mode=0o600)
        path.write_text(json.dumps(config, indent=2))
        return path

    def etcd(self) -> Server:
        url, peer = (f"http://127.0.0.1:{self._ports[name]}" for name in ("etcd", "etcd.peer"))
        command = _command(
            "etcd",
            {
                "data-dir": self._home / "etcd",
                "listen-client-urls": url,
                "advertise-client-urls": url,
                "listen-peer-urls": peer,
                "initial-advertise-peer-urls": peer,
                "initial-cluster": f"default={peer}",
                "logger": "zap",
                "unsafe-no-fsync": "true",
            },
        )
        return Server("etcd", command, lambda: WebClient(url).healthy("/health"))

    def apiserver(self) -> Server:
        serving, signing = self.authority.files("serving"), self.authority.files("service-accounts")
        command = _command(
            "kube-apiserver",
            {
                "etcd-servers": f"http://127.0.0.1:{self._ports['etcd']}",
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": self._ports["kube-apiserver"],
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.96.0.0/16",
                "tls-cert-file": serving.cert,
                "tls-private-key-file": serving.key,
                "client-ca-file": self.authority.cert,
                "token-auth-file": self._home / "tokens.csv",
                "authorization-mode": "RBAC",
                # Some distributions turn this on, and it asks more of a controller's RBAC.
                "enable-admission-plugins": "OwnerReferencesPermissionEnforcement",
                "service-account-issuer": self.url,
                "service-account-key-file": signing.cert,
                "service-account-signing-key-file": signing.key,
                "requestheader-client-ca-file": self.front_proxy_authority.cert,
                "requestheader-allowed-names": _FRONT_PROXY,
                "requestheader-username-headers": "X-Remote-User",
                "requestheader-group-headers": "X-Remote-Group",
                "requestheader-extra-headers-prefix": "X-Remote-Extra-",
                "proxy-client-cert-file": self.front_proxy.cert,
                "proxy-client-key-file": self.front_proxy.key,
                "audit-policy-file": self._home / "audit-policy.json",
                "audit-log-path": self.audit_log,
                "shutdown-watch-termination-grace-period": "1s",
            },
        )
        web = self.client().web
        return Server("kube-apiserver", command, lambda: web.healthy("/readyz"))

    def controller_manager(self, sync_period: str, flags: Sequence[str]) -> Server:
        command = _command(
            _MANAGER,
            {
                "kubeconfig": self.kubeconfig_of(_MANAGER),
                "secure-port": 0,
                "leader-elect": "false",
                "use-service-account-credentials": "true",
                "service-account-private-key-file": self.authority.files("service-accounts").key,
                "root-ca-file": self.authority.cert,
                "controllers": ",".join(_CONTROLLERS),
                "horizontal-pod-autoscaler-sync-period": sync_period,
                "concurrent-horizontal-pod-autoscaler-syncs": 20,
                "kube-api-qps": 1000,
                "kube-api-burst": 2000,
            },
        )
        client, synced = self.client(), self._processes.will_log(_MANAGER, "Caches are synced")
        return Server(
            _MANAGER, [*command, *flags], lambda: synced() and bool(client.get("ServiceAccount", "default", "default"))
        )


# Those that work without nodes.
_CONTROLLERS = (
    "clusterrole-aggregation",
    "cronjob",
    "daemonset",
    "deployment",
    "disruption",
    "endpointslice",
    "garbagecollector",
    "horizontalpodautoscaling",
    "job",
    "namespace",
    "replicaset",
    "replicationcontroller",
    "resourcequota",
    "root-ca-cert-publisher",
    "serviceaccount-token",
    "serviceaccount",
    "statefulset",
    "ttl-after-finished",
)


def _command(program: str, flags: dict[str, object]) -> list[str]:
    return [str(tools.kubernetes_bin() / program), *(f"--{name}={value}" for name, value in flags.items())]
