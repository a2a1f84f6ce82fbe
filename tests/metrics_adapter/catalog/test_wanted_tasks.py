import pytest

from metrics_adapter.catalog.wanted_tasks import WantedTasks
from metrics_adapter.sources.base import Sample, Series
from weir_core.connectors import connector_id
from weir_core.kube.kinds import Key
from weir_core.proxies import Proxy
from weir_core.resources.status import ScaleProxyStatus, TaskCounts

ONE_TASK = Sample(1, 0, (Series({"connector": "sink", "worker": "connect:8083"}, 1),))


def wanted(*, configured=1, real=1, namespace="shop", cluster="ours", owner="uid"):
    """What the workers in `kafka` are asked for while one task runs and a proxy wants six."""
    tasks = TaskCounts(configured=configured, created=1, running=1)
    status = ScaleProxyStatus(replicas=real, tasks=tasks, connector="sink", worker="connect:8083")
    proxy = Proxy("proxy", owner, "", connector_id(cluster, "sink"), 6, status)
    return WantedTasks({Key(namespace, "sink"): proxy}).added_to(ONE_TASK, "kafka", "ours").value


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        pytest.param({}, 6, id="before the write"),
        pytest.param({"configured": 6, "real": 6}, 6, id="just after it, while Connect shows the old task"),
        pytest.param({"configured": 6, "real": 1}, 1, id="a connector that starts only one"),
        pytest.param({"cluster": "alias", "namespace": "kafka"}, 6, id="another URL in the same namespace"),
        pytest.param({"cluster": "theirs"}, 1, id="another namespace's Connect with the same names"),
        pytest.param({"owner": ""}, 1, id="an orphaned proxy"),
    ],
)
def test_workers_are_asked_for_the_tasks_that_their_own_connectors_will_start(case, expected):
    assert wanted(**case) == expected
