"""What follows from each way in which a pass can end, and when a status is written."""

import asyncio
import logging
from itertools import pairwise
from types import SimpleNamespace

import pytest

from controller.runtime import reconciler
from controller.runtime.conditions import Finding
from controller.runtime.reconciler import Reconciler
from controller.runtime.status import Report, StatusWriter, updated
from tests.support.fake_time import now, on_fake_time
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError
from weir_core.kube.kinds import Key
from weir_core.resources.status import AutoscalerStatus
from weir_core.telemetry import read_series, render_registered

KEY, OTHER = Key("shop", "app"), Key("shop", "other")
TIMEOUT = TransientError("APIError", "the API server gave no answer in time")

fake_time = on_fake_time(reconciler)


class Scripted(Reconciler):
    """Each pass over KEY returns or raises the next of `outcomes`."""

    name = "Thing"

    def __init__(self, *outcomes, **traits):
        vars(self).update(traits)
        super().__init__()
        self.outcomes, self.times, self.shown, self.others = list(outcomes), [], [], []
        self.add(KEY)
        self.task = asyncio.create_task(self.work())

    async def reconcile(self, key):
        if key != KEY:
            return self.others.append(now())
        self.times.append(now())
        outcome = self.outcomes.pop(0) if self.outcomes else None
        if isinstance(outcome, Exception):
            raise outcome
        return await outcome.wait() if isinstance(outcome, asyncio.Event) else outcome

    async def show(self, key, fault):
        self.shown.append(fault.reason)

    async def waits(self):
        await asyncio.sleep(3600)
        self.task.cancel()
        return [later - earlier for earlier, later in pairwise(self.times)]


def backoffs(*longest):
    """Jitter takes up to a quarter off each."""
    return [pytest.approx(wait * 0.875, abs=wait * 0.126) for wait in longest]


@fake_time
async def test_a_key_comes_back_when_its_pass_says_so_and_otherwise_rests():
    assert await Scripted(30, 600, None, 1).waits() == [30, 600]


@fake_time
async def test_the_backoff_doubles_to_its_limit_and_a_success_resets_it():
    waits = await Scripted(*[TIMEOUT] * 7, 100, TIMEOUT).waits()
    assert waits == [*backoffs(0.2, 0.4, 0.8, 1.6, 3.2, 5, 5), pytest.approx(100), *backoffs(0.2)]


@pytest.mark.parametrize(
    ("errors", "shown", "passes"),
    [
        ([InvalidError("InvalidSpec", "")], ["InvalidSpec"], 1),
        ([WaitingError("TargetNotFound", "")], ["TargetNotFound"], 2),
        ([ApiError(403, "")], ["APIError"], 2),
        ([ZeroDivisionError()], ["InternalError"], 2),
        ([TIMEOUT, ApiError(409, ""), ApiError(500, ""), TIMEOUT, TIMEOUT], [], 6),
        ([TIMEOUT] * 6, ["APIError"], 7),
    ],
)
@fake_time
async def test_the_kind_of_error_decides_whether_it_is_shown_and_retried(errors, shown, passes):
    thing = Scripted(*errors)
    await thing.waits()
    assert (thing.shown, len(thing.times)) == (shown, passes)


@fake_time
async def test_an_exception_of_any_type_stays_with_its_key_even_while_it_is_shown():
    async def show(key, fault):
        raise KeyError

    thing = Scripted(ZeroDivisionError(), InvalidError("InvalidSpec", ""), show=show)
    thing.add(OTHER)
    assert (await thing.waits(), thing.others) == (backoffs(0.2, 0.4), [0])


@pytest.mark.parametrize(
    ("gap", "first", "waits"), [(0, TIMEOUT, [0.01]), (0.5, 60, [0.5]), (0.05, TIMEOUT, backoffs(0.2))]
)
@fake_time
async def test_a_change_brings_a_pass_at_once_unless_there_is_a_gap(gap, first, waits):
    thing = Scripted(first, gap=gap)
    await asyncio.sleep(0.01)
    thing.add(KEY)
    assert await thing.waits() == waits


@fake_time
async def test_a_gap_does_not_lengthen_a_wait():
    assert await Scripted(60, 0.1, gap=0.5).waits() == [60, 0.5]


@fake_time
async def test_a_pass_that_the_end_of_a_term_cuts_short_is_made_again_in_the_next():
    thing = Scripted(asyncio.Event())
    await asyncio.sleep(1)
    thing.task.cancel()
    await asyncio.sleep(1)
    thing.task = asyncio.create_task(thing.work())
    assert await thing.waits() == [2]


@fake_time
async def test_passes_are_counted_by_how_they_ended_and_a_lost_race_is_no_warning(caplog):
    def counts():
        series = read_series(render_registered().decode(), "weir_controller_reconciles_total")
        return {labels["result"]: value for labels, value in series}

    before, outcomes = counts(), (TIMEOUT, ApiError(409, ""), WaitingError("TargetNotFound", ""), 1)
    await Scripted(*outcomes, measured=True).waits()
    await Scripted(1).waits()

    assert {name: n - before.get(name, 0) for name, n in counts().items()} == {"error": 2, "not_ready": 1, "ready": 2}
    assert [r.message for r in caplog.records if r.levelno >= logging.WARNING] == [f"Thing shop/app: {TIMEOUT}"]


async def test_a_status_is_written_only_when_it_differs_and_only_a_new_reason_is_an_event():
    writes, events = [{}], []

    async def set_part(path, uid, part, value):
        writes.append(value)

    sink = SimpleNamespace(emit=lambda about, reason, message, warning: events.append(reason))
    writer = StatusWriter(SimpleNamespace(set_part=set_part), kinds.AUTOSCALER, str, sink, lambda *_: "Warning")
    for second, cause in enumerate([("Held", "by a"), ("Held", "by a"), ("Held", "by b"), ("Gone", "")]):
        report = Report(findings={"Ready": Finding("False", *cause)})
        new = updated(AutoscalerStatus.parse_status(writes[-1]), 1, report, 1_800_000_000 + second)
        await writer.write(SimpleNamespace(key=KEY, uid="u"), writes[-1], new)

    assert [status["conditions"][0]["message"] for status in writes[1:]] == ["by a", "by b", ""]
    assert events == ["Held", "Gone"]
