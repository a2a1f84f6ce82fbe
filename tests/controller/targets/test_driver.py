"""When a connector counts as gone, which costs its Autoscaler the HPA, the proxy and the count to restore."""

import asyncio

import pytest

from controller.runtime.caches import ignore
from controller.targets import driver
from controller.targets.conflicts import WriterConflict
from controller.targets.driver import ConnectorDriver, Hooks
from tests.support.fake_time import now, on_fake_time
from weir_core.connect import ConnectorStatus
from weir_core.connectors import Connector, ConnectorConfig
from weir_core.errors import TransientError, WaitingError

DOWN = TransientError("Unreachable", "no answer")
MISSING = WaitingError("ConnectorNotFound", "no such connector")

fake_time = on_fake_time(driver)


class Scripted(Connector):
    """Each fault is raised from its second on. With None, it answers."""

    def __init__(self, faults):
        self.faults = {0: None} | faults

    async def read(self):
        if fault := self.faults[max(second for second in self.faults if second <= now())]:
            raise fault
        return ConnectorConfig(1), ConnectorStatus("RUNNING", "worker", ("RUNNING",))

    async def set_tasks(self, count):
        raise AssertionError("nothing was ordered")


async def times_given_up(faults):
    times = []

    def changed():
        if following.error:
            times.append(now())

    following = ConnectorDriver("id", Scripted(faults), WriterConflict(), Hooks(changed, ignore, ignore, ignore))
    await asyncio.sleep(300)
    assert following.identity == "id"
    following.stop()
    return times


@pytest.mark.parametrize(
    "faults",
    [
        pytest.param({1: MISSING, 9: None}, id="for a moment"),
        pytest.param({1: DOWN, 60: MISSING, 68: None}, id="after an outage"),
        pytest.param({1: MISSING, 5: DOWN, 60: MISSING, 68: None}, id="before and after an outage"),
        pytest.param({1: MISSING, 5: None, 60: MISSING, 68: None}, id="twice"),
    ],
)
@fake_time
async def test_a_worker_that_does_not_know_the_connector_yet_is_waited_for(faults):
    assert await times_given_up(faults) == []


@fake_time
async def test_a_connector_that_stays_missing_after_an_outage_is_given_up():
    (when,) = await times_given_up({1: DOWN, 60: MISSING})
    assert 70 <= when <= 80
