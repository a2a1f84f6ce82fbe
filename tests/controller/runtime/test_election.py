"""Two replicas and one Lease, through outages that would take the real server minutes to show."""

import asyncio
import copy
import math

import pytest

from controller.runtime import election
from controller.runtime.election import Elector, seize
from tests.support.fake_time import now, on_fake_time
from weir_core.errors import TransientError
from weir_core.kube.client import ApiError
from weir_core.kube.kinds import Key

LEASE = Key("weir", "weir-controller")

fake_time = on_fake_time(election)


class Client:
    """One replica's way to the Lease in `store`. Each call takes a moment, so that replicas can race."""

    def __init__(self, store):
        self.store, self.fault = store, None

    async def find(self, path):
        await self._travel()
        return copy.deepcopy(self.store) or None

    async def replace(self, path, lease):
        await self._travel()
        if lease.get("version") != self.store.get("version"):
            raise ApiError(409, "the object has been modified")
        self.store |= lease | {"version": self.store.get("version", 0) + 1}

    create = replace

    async def patch(self, path, patch):
        await self.replace(path, self.store | patch)

    async def _travel(self):
        await asyncio.sleep(3600 if self.fault == "hangs" else 0.01)
        if self.fault == "fails":
            raise TransientError("APIError", "connection refused")


class Replica:
    def __init__(self, store, name):
        self.client, self.terms = Client(store), []
        self.elector = Elector(self.client, LEASE, name)
        self.task = asyncio.create_task(self.elector.run(self._lead))

    async def _lead(self):
        self.terms.append([now(), math.inf])
        try:
            await asyncio.Event().wait()
        finally:
            self.terms[-1][1] = now()


async def elected():
    """The store, the leader and the other, a minute after both started at once."""
    store = {}
    replicas = [Replica(store, name) for name in "ab"]
    await asyncio.sleep(60)
    return store, *sorted(replicas, key=lambda replica: not replica.terms)


@fake_time
async def test_one_of_two_leads_for_as_long_as_it_renews_and_only_it_may_write():
    _, leader, other = await elected()
    await asyncio.sleep(600)

    assert (leader.terms, other.terms) == ([[pytest.approx(0.02), math.inf]], [])
    leader.elector.fence()
    with pytest.raises(TransientError, match="no longer holds"):
        other.elector.fence()


@pytest.mark.parametrize("fault", ["fails", "hangs"])
@fake_time
async def test_a_leader_that_is_cut_off_stops_well_before_the_other_starts(fault):
    store, leader, other = await elected()
    leader.client.fault = fault
    await asyncio.sleep(60)

    ((_, stopped),), ((started, _),) = leader.terms, other.terms
    assert stopped <= 60 + 10
    assert stopped + 5 <= started <= 60 + 20
    assert store["spec"]["leaseTransitions"] == 1
    with pytest.raises(TransientError, match="no longer holds"):
        leader.elector.fence()


@fake_time
async def test_a_short_outage_ends_no_term():
    _, leader, other = await elected()
    leader.client.fault = "fails"
    await asyncio.sleep(5)
    leader.client.fault = None
    await asyncio.sleep(60)

    assert ([end for _, end in leader.terms], other.terms) == ([math.inf], [])


@fake_time
async def test_a_leader_that_shuts_down_hands_over_without_the_lease_expiring():
    _, leader, other = await elected()
    leader.task.cancel()
    await asyncio.sleep(3)

    assert leader.terms[0][1] < other.terms[0][0]


@fake_time
async def test_nobody_leads_once_the_lease_is_seized_until_that_runs_out():
    store, *replicas = await elected()

    def leaders():
        return sum(end == math.inf for replica in replicas for _, end in replica.terms)

    await seize(Client(store), LEASE, "uninstall", 300, [])
    assert leaders() == 0
    await asyncio.sleep(280)
    assert leaders() == 0
    await asyncio.sleep(20)
    assert leaders() == 1
