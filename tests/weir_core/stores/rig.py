"""Connections on an API server in memory, so that only the store is real."""

from contextlib import asynccontextmanager

from controller.connections.references import connection_ready
from tests.metrics_adapter.sources.harness import CANARY, LOOPBACK, until
from tests.support.fake_cluster import Cluster, running
from weir_core.connections import Connections
from weir_core.errors import WaitingError
from weir_core.kube import kinds
from weir_core.kube.kinds import Key
from weir_core.kube.secrets import encoded

HOME = "weir-system"


class Rig:
    """One Connection, whose user and password are watched."""

    labels = None

    def __init__(self, shared, policy):
        self.cluster, self.key = Cluster(), Key("" if shared else "shop", "prom")
        self.connections = Connections(self.cluster, lambda _: None, weir_namespace=HOME, namespaces=(), policy=policy)

    def login(self, **texts):
        data = {key: encoded(text) for key, text in texts.items()}
        self.cluster.put(kinds.SECRET, "login", self.key.namespace or HOME, data=data)

    def connect(self, stores, password, username=None, url="http://prom"):
        login = {"username": username or {"value": "weir"}, "password": password}
        spec = {"prometheus": {"url": url, "basicAuth": login}, "secretStores": {"refreshInterval": "1s", **stores}}
        kind = kinds.CONNECTION if self.key.namespace else kinds.CLUSTER_CONNECTION
        self.cluster.put(kind, self.key.name, self.key.namespace, labels=self.labels, spec=spec)

    def pair(self):
        """The user and the password, or the reason and the message."""
        try:
            endpoint = self.connections.resolve_own(self.key)
        except WaitingError as error:
            found = error.reason, error.message
        else:
            login = endpoint.spec.prometheus.basic_auth
            return endpoint.text(login.username), endpoint.text(login.password)
        assert CANARY not in found[1]
        return found

    async def gives(self, password):
        await self._until(lambda: self.pair()[1] == password)

    async def fails(self, text, reason="SecretNotReadable"):
        await self._until(lambda: self.pair()[0] == reason and text in self.pair()[1])

    async def _until(self, check):
        try:
            await until(check, 60)
        except AssertionError:
            raise AssertionError(f"waited in vain; it has {self.pair()}") from None

    def ready(self):
        found = connection_ready(self.connections, self.key)
        return found and (found.status, found.reason)


@asynccontextmanager
async def rigged(*, shared=False, policy=LOOPBACK):
    rig = Rig(shared, policy)
    async with running(rig.connections):
        await rig.connections.synced.wait()
        yield rig
