import pytest

from tests.metrics_adapter.sources.cases import endpoint, group, secret
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.ibmmq_case import BrokerStandIns
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.jvm import LOGIN, SECRETS
from tests.metrics_adapter.sources.relay import Relay
from tests.metrics_adapter.sources.solace_case import SolaceMessages

pytestmark = [pytest.mark.servers("services"), group(BrokerStandIns)]


@pytest.fixture
def case(running):
    return SolaceMessages(running(BrokerStandIns))


async def test_each_measure_of_a_queue_whose_name_has_slashes(case, reader):
    query = {"vpn": "shop", "queue": case.server.queue(7, "orders/eu #1")}
    messages, size, rate = [
        await reader.read(case.endpoint(), query | {"measure": measure})
        for measure in ("Messages", "SpoolUsage", "ReceiveRate")
    ]
    assert (messages.value, messages.in_flight, size.value, rate.value, rate.flowing) == (7, 2, 7000, 0, True)


async def test_what_is_missing_or_on_standby_is_unknown(case, reader):
    query = case.filled(3)
    assert await reader.outcome(case.endpoint(), query | {"vpn": "absent"}) == "NotFound"
    assert await reader.outcome(case.endpoint(), query | {"queue": "absent"}) == "QueueNotFound"
    assert await reader.outcome(case.endpoint(port=case.server.ports["standby"]), query) == "UpstreamError"


async def test_a_silent_broker_is_passed_over_from_the_next_read_on(case, reader):
    async with Relay(case.port) as silent:
        silent.hang()
        urls = f"http://127.0.0.1:{silent.port}, http://127.0.0.1:{case.port}\n"
        where = endpoint("solace", {"urlFrom": secret("urls"), "basicAuth": LOGIN}, SECRETS | {"urls": urls})
        probe = reader.watch(where, case.filled(3))
        await until(lambda: outcome(probe) == 3, 60)


async def test_an_imported_trigger_whose_first_broker_is_on_standby(case, reader):
    urls = ",".join(f"http://127.0.0.1:{case.server.ports[name]}" for name in ("standby", "main"))
    metadata = {"solaceSempBaseURL": urls, "messageVpn": "shop", "queueName": case.server.queue(9)}
    found = import_trigger("solace-event-queue", metadata | {"messageCountTarget": "5"}, SECRETS)
    assert (found.code, await reader.outcome(endpoint("solace", found.system, SECRETS), found.query)) == (0, 9)
