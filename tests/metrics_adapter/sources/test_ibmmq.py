import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.ibmmq_case import MQSC, BrokerStandIns, IbmmqDepth
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import SECRETS

pytestmark = [pytest.mark.servers("services"), group(BrokerStandIns)]


@pytest.fixture
def case(running):
    return IbmmqDepth(running(BrokerStandIns))


async def test_several_queues_count_once_each_and_only_if_all_are_known(case, reader):
    for name, depth in (("APP.A", 1), ("APP.B", 4), ("HALF.OPEN", 1), ("HALF.CLOSED", 9)):
        case.server.queue(depth, name)
    for query, expected in (
        ({"queues": ["APP.A", "APP.B"]}, 4),
        ({"queues": ["APP.A", "APP.*"], "operation": "Sum"}, 5),
        ({"queues": ["APP.*"], "operation": "Average"}, 2.5),
        ({"queues": ["APP.A", "ABSENT"]}, "QueueNotFound"),
        ({"queues": ["HALF.*"]}, "AccessDenied"),
    ):
        assert await reader.outcome(case.endpoint(), query) == expected, query


async def test_an_imported_trigger(case, reader):
    names = f"{case.server.queue(2)}, {case.server.queue(5)}"
    for path, expected in ((MQSC, 7), (MQSC.replace("QM1", "QM2"), "NotFound")):
        metadata = {"host": f"http://127.0.0.1:{case.port}{path}", "queueNames": names, "operation": "sum"}
        found = import_trigger("ibmmq", metadata, SECRETS)
        assert (found.code, found.signal["target"]) == (0, {"averageValue": 20})
        assert await reader.outcome(endpoint("ibmmq", found.system, SECRETS), found.query) == expected
