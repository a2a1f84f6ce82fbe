import json
from base64 import b64encode
from urllib.request import Request, urlopen
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service
from weir_cli.sandbox.tools import kubernetes_bin


def _encoded(text):
    return b64encode(text.encode()).decode()


class Etcd(Service):
    """The user `weir` may read the keys under `/queues/`."""

    def start(self):
        self._login = {}
        client, peer = (f"http://127.0.0.1:{self.ports[name]}" for name in ("main", "peer"))
        flags = {
            "listen-client-urls": client,
            "advertise-client-urls": client,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "bcrypt-cost": 4,
            "auth-token-ttl": 3600,
        }
        command = [kubernetes_bin() / "etcd", *(f"--{name}={value}" for name, value in flags.items())]
        self.spawn("main", command, lambda: self.post("kv/range", key=_encoded("a")))
        for name in ("root", "weir"):
            self.post("auth/user/add", name=name, password=PASSWORD)
            self.post("auth/role/add", name=name)
            self.post("auth/user/grant", user=name, role=name)
        self.post("auth/role/grant", name="weir", perm={"key": _encoded("/queues/"), "range_end": _encoded("/queues0")})
        self.post("auth/enable")
        self._login = {"Authorization": self.post("auth/authenticate", name="root", password=PASSWORD)["token"]}

    def post(self, path, **body):
        request = Request(f"http://127.0.0.1:{self.ports['main']}/v3/{path}", json.dumps(body).encode(), self._login)
        with urlopen(request, timeout=30) as reply:
            return json.load(reply)

    def key(self, text):
        self.post("kv/put", key=_encoded(key := f"/queues/{uuid4().hex}"), value=_encoded(text))
        return {"key": key}


class EtcdKey(Case):
    source, service = "etcd", Etcd

    def connection(self, host, port):
        return {"addresses": [f"http://{host}:{port}"], "username": {"value": "weir"}, "password": secret("password")}

    def filled(self, count):
        return self.server.key(str(count))
