"""References that are not a signal's own."""

from controller.connections.references import unresolved
from tests.support.fake_cluster import Cluster, running
from tests.support.team import own_lag, promql, rest
from weir_core.connections import Connections
from weir_core.kube import kinds
from weir_core.resources.autoscaler import AutoscalerSpec

PROM = {"prometheus": {"url": "http://prom"}}
KAFKA = {"kafka": {"bootstrapServers": ["kafka:9092"]}}
CONNECT = {"kafkaConnect": {"url": "http://connect", "kafkaRef": {"name": "kafka"}}}


async def fault(spec, **specs):
    cluster = Cluster()
    for name, each in specs.items():
        cluster.put(kinds.CONNECTION, name, spec=each)
    connections = Connections(cluster, lambda _: None, weir_namespace="weir-system", namespaces=())
    async with running(connections):
        await connections.synced.wait()
    found = unresolved(connections, "shop", AutoscalerSpec.parse(spec | {"maxReplicas": 3}))
    return found and (found.reason, found.message.partition(":")[0])


async def test_a_connectors_own_lag_needs_the_connection_of_its_kafka_ref():
    spec = {"connector": rest("sink"), "signals": [own_lag()]}

    assert await fault(spec, connect=CONNECT, kafka=KAFKA) is None
    assert await fault(spec, connect=CONNECT) == ("ConnectionNotFound", "signal backlog")
    assert await fault(spec, connect=CONNECT, kafka=PROM) == ("WrongConnection", "signal backlog")
    assert await fault(spec | {"signals": [promql(1)]}, connect=CONNECT, prom=PROM) is None


async def test_a_guard_needs_its_connection():
    guard = {"name": "errors", "connectionRef": {"name": "other"}, "prometheus": {"query": "up"}, "limit": {"max": 1}}
    staging = {"guards": [guard]}
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "app"}, "signals": [promql(1)], "staging": staging}

    assert await fault(spec, prom=PROM, other=PROM) is None
    assert await fault(spec, prom=PROM) == ("ConnectionNotFound", "guard errors")
