"""The informer with no API server, on a fake clock."""

from itertools import pairwise

import pytest

from tests.support.fake_cluster import Clock, Cluster, running
from weir_core.kube.client import ApiError
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import CONFIG_MAP, Key


class Watched(Cluster):
    def __init__(self, clock, **scope):
        super().__init__()
        self.clock, self.changes = clock, []
        self.informer = Informer(self, CONFIG_MAP, lambda each: each["data"], self.changed, **scope)

    def changed(self, key, old, new):
        self.changes.append((key.name, old, new))

    def store(self, name, data, **more):
        return self.put(CONFIG_MAP, name, data=data, **more)


@pytest.fixture
async def world(monkeypatch):
    world = Watched(Clock(monkeypatch))
    world.store("a", "1")
    async with running(world.informer):
        await world.clock.advance()
        yield world


async def test_it_reads_every_page_of_its_own_namespaces_and_is_synced_only_then(monkeypatch):
    world = Watched(Clock(monkeypatch), namespaces=["shop", "bank"])
    for number in range(600):
        world.store(f"n{number}", "1")
    world.store("b", "1", namespace="bank")
    world.store("c", "1", namespace="other")
    world.refusals["configmaps"] = ApiError(500, "not yet")
    async with running(world.informer):
        await world.clock.advance()
        assert not world.informer.synced.is_set()
        world.refusals.clear()
        await world.clock.advance(1)

    assert (world.informer.synced.is_set(), len(world.informer.items), world.count("list")) == (True, 601, 2 + 3 + 1)


async def test_only_a_change_in_what_is_kept_is_told(world):
    world.store("a", "1", labels={"unrelated": "edit"})
    world.store("a", "2")
    world.remove(CONFIG_MAP, "a")
    await world.clock.advance()

    assert world.changes == [("a", None, "1"), ("a", "1", "2"), ("a", "2", None)]


@pytest.mark.parametrize(
    ("end", "lists"),
    [(None, 1), (ApiError(500, ""), 1), (ApiError(410, ""), 2), (ApiError(504, ""), 2), (KeyError(), 2)],
)
async def test_what_happens_between_two_watches_is_not_missed(world, end, lists):
    world.end_watches(end)
    world.remove(CONFIG_MAP, "a")
    world.store("b", "1")
    await world.clock.advance(1)

    assert (world.informer.items, world.count("list")) == ({Key("shop", "b"): "1"}, lists)


async def test_in_an_outage_it_keeps_what_it_has_and_asks_ever_less_often(world):
    world.refusals["configmaps"] = ApiError(503, "down")
    world.end_watches()
    await world.clock.advance(60, steps=1200)
    gaps = [later[2] - earlier[2] for earlier, later in pairwise(world.requests[1:])]

    assert world.informer.items == {Key("shop", "a"): "1"}
    assert gaps[0] < 0.5
    assert all(3.7 < gap < 5.2 for gap in gaps[5:])


async def test_an_event_from_before_our_own_write_does_not_undo_it(world):
    world.store("a", "older")
    world.informer.remember(world.store("a", "ours"))
    await world.clock.advance()
    world.store("a", "newer")
    await world.clock.advance()

    assert [new for *_, new in world.changes] == ["1", "ours", "newer"]


async def test_an_object_that_cannot_be_read_is_dropped_and_disturbs_no_other(world):
    world.put(CONFIG_MAP, "a")
    world.store("b", "1")
    await world.clock.advance()

    assert (world.informer.items, world.count("list")) == ({Key("shop", "b"): "1"}, 1)
