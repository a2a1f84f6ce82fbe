"""A real link to a member that refuses on cue."""

import asyncio

import pytest

from controller.fleets.member import MemberWorker
from controller.fleets.objects import FORGET, MARK
from tests.controller.fleets.world import World
from weir_core.errors import TransientError
from weir_core.kube.kinds import Key


class Refusing:
    def __init__(self, reason, found):
        self.reason, self.found = reason, found

    async def read(self):
        return self.found

    async def create(self, _):
        raise TransientError(self.reason, "no")

    replace = delete = create

    async def close(self):
        pass


async def visit(world, name, reason, *, exists):
    found = {"metadata": {"uid": "1", "generation": 1, "annotations": {MARK: "mark"}}} if exists else None
    seen = asyncio.Event()
    link = MemberWorker(Key("shop", "orders"), "mark", bytes, lambda _: Refusing(reason, found), seen.set, 0.01)
    link.order(world.orders[name])
    task = asyncio.create_task(link.run())
    await asyncio.wait_for(seen.wait(), 5)
    task.cancel()
    world.views[name] = link.view
    world.decide().visit("a")


@pytest.mark.parametrize(
    ("reason", "exists", "maximum"),
    [("NotInstalled", False, 10), ("Refused", False, 10), ("Refused", True, 8), ("Unreachable", False, 8)],
)
async def test_a_member_that_surely_has_no_autoscaler_holds_up_no_raising(reason, exists, maximum):
    world = World({"a": 2, "b": 1}).settle().want({"a": 5, "b": 1})

    await visit(world, "b", reason, exists=exists)

    assert (world.maxima["a"], world.states["b"]) == (maximum, reason)


async def test_a_former_member_that_refuses_the_deletion_can_be_forgotten():
    world = World({"a": 2, "b": 1}).settle().want({"a": 1}, 12, {FORGET: "b"})

    await visit(world, "b", "AccessDenied", exists=True)

    assert (world.maxima["a"], list(world.states)) == (12, ["a"])
