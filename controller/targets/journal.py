"""Turns what is seen of one target's count into the entries of its history. It does no I/O, and is told the time.

Each change that is seen is one Step, and gives one entry. Who made it is told apart from that: by the controller before
it writes, and by the HPA's status some time after. So a Step waits until the HPA has claimed it or has moved past it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from controller.runtime.objects import Progress
from controller.runtime.readings import Evidence
from controller.runtime.rescales import Rescale
from controller.targets.causes import Grounds, explain
from controller.targets.conflicts import HPA_MANAGER
from weir_core.kube.client import FIELD_MANAGER
from weir_core.resources import history
from weir_core.resources.history import Change

PATIENCE = 20.0
"""How long a Step waits for a word from the HPA."""
_CLAIM_LASTS = 60.0


class Write(NamedTuple):
    """One that the controller is about to make. It may fail, or land though its answer is lost."""

    time: float
    old: int
    new: int
    goal: int
    grounds: Grounds
    cause: tuple[str, str] | None = None
    """The reason and its `by`, for one that follows from neither the bounds nor the signals."""
    more: Mapping[str, object] | None = None
    """Fields of its entry that only the writer knows."""


@dataclass(slots=True)
class Step:
    time: float
    old: int
    new: int
    writer: str
    """The field manager. Once the count has been zero, a write through /scale leaves none."""
    grounds: Grounds
    missed: bool
    """It happened while no controller looked."""
    evidence: Evidence | None = None


@dataclass(slots=True)
class Journal:
    count: int
    """The last that was seen."""
    grounds: Grounds
    watched: bool = False
    """A watch reports every count, in order. Otherwise the count is read now and then."""
    resuming: bool = False
    """`count` is from the status, and the target has not been seen yet."""
    steps: tuple[Step, ...] = ()
    claims: tuple[Write | Rescale, ...] = ()
    decided: tuple[int, Evidence] | None = None
    """`goal`, and the signals when it was set."""
    _moved: float = -math.inf

    @property
    def goal(self) -> int | None:
        """The count of its proxy, or else of a write of the controller's that has no entry yet."""
        if self.grounds.ordered is not None:
            return self.grounds.ordered
        return next((claim.goal for claim in reversed(self.claims) if isinstance(claim, Write)), None)

    def saw(self, count: int, now: float, writer: str = "") -> None:
        if count != self.count:
            step = Step(now, self.count, count, writer, self.grounds, self.resuming)
            step.evidence = Evidence() if self.resuming else None
            self.steps, self.count, self._moved = (*self.steps, step)[-history.KEPT :], count, now
        self.resuming = False

    def read(self, count: int, asked: float, now: float) -> None:
        """The answer to a read or a write. One that a later change has overtaken says nothing."""
        if not self.watched and asked >= self._moved:
            self.saw(count, now)

    def will_write(
        self,
        old: int,
        new: int,
        now: float,
        *,
        goal: int | None = None,
        cause: tuple[str, str] | None = None,
        more: Mapping[str, object] | None = None,
    ) -> None:
        last = self.claims[-1] if self.claims else None
        # A connector's order stands, and is told of on each pass until it is carried out.
        open_order = not self.watched and all((step.old, step.new) != (old, new) for step in self.steps)
        again = open_order and isinstance(last, Write) and (last.old, last.new) == (old, new)
        write = Write(now, old, new, new if goal is None else goal, self.grounds, cause, more)
        self.claims = (*(self.claims[:-1] if again else self.claims), write)[-history.KEPT :]

    def hpa_rescaled(self, rescale: Rescale, now: float) -> None:
        if self.grounds.ordered is not None:  # it wrote only the proxy
            return
        self.claims = (*self.claims, rescale._replace(time=now))[-history.KEPT :]
        if not self.watched and all(step.new != rescale.new for step in self.steps):
            self.saw(rescale.old, now)
            self.saw(rescale.new, now)

    def settle(self, hpa: Progress | None, since: float, now: float) -> list[Change]:
        """Take out the Steps whose cause is known, oldest first. `since` is the time of the history's last entry."""
        changes: list[Change] = []
        while self.steps and (found := self._explained(self.steps[0], hpa, since, now)):
            changes, self.steps = changes + found, self.steps[1:]
        if not self.steps:
            self.claims = tuple(claim for claim in self.claims if now - claim.time < _CLAIM_LASTS)
        return changes

    def _explained(self, step: Step, hpa: Progress | None, since: float, now: float) -> list[Change]:
        if step.evidence is None:
            return []
        if step.missed:
            return _missed(step, hpa, since)
        claim = self._take_claim(step)
        if isinstance(claim, Write):
            if claim.cause:
                return [_plain(step, *claim.cause)]
            evidence = self.decided[1] if self.decided and self.decided[0] == claim.goal else step.evidence
            change = explain(step.time, step.old, step.new, claim.goal, claim.grounds, evidence)
            return [change.model_copy(update=claim.more)]
        if claim:
            evidence = Evidence(claim.native) if claim.native else step.evidence
            unseen = [_plain(step, history.EXTERNAL).model_copy(update={"to_replicas": claim.old})]
            own = explain(step.time, claim.old, step.new, step.new, step.grounds, evidence)
            return [*(unseen if claim.old != step.old else ()), own]
        grounds, wish = step.grounds, step.evidence.winner.wish
        if grounds.ordered is not None or 0 in (step.old, step.new):  # no HPA can have done it
            return [_plain(step, history.EXTERNAL, step.writer)]
        moved_on = (hpa and hpa.current == hpa.desired == step.new) or any(
            isinstance(claim, Rescale) and claim.old == step.new for claim in self.claims
        )
        if not moved_on and now < step.time + PATIENCE:
            return []
        # The HPA's status was lost, if the write bears its name, or bears none and is the very one that was due.
        due = not grounds.frozen and step.new == grounds.within(step.old if wish is None else wish)
        if step.writer == HPA_MANAGER or (due and not step.writer):
            return [explain(step.time, step.old, step.new, step.new, grounds, step.evidence)]
        return [_plain(step, history.EXTERNAL, step.writer)]

    def _take_claim(self, step: Step) -> Write | Rescale | None:
        for index, claim in enumerate(self.claims):
            # Between two reads, someone else may have set the count that the HPA started from.
            gap = isinstance(claim, Rescale) and not self.watched
            if claim.new == step.new and (claim.old == step.old or gap):
                self.claims = self.claims[:index] + self.claims[index + 1 :]
                return claim
        return None


def _missed(step: Step, hpa: Progress | None, since: float) -> list[Change]:
    """The signals' values of that time are gone, and several changes show as one."""
    grounds = step.grounds
    if step.writer not in ("", HPA_MANAGER, FIELD_MANAGER):
        return [_plain(step, history.EXTERNAL, step.writer)]
    if grounds.ordered is None and hpa and step.new and step.writer != FIELD_MANAGER:
        # lastScaleTime is taken just after the write, so that of the last entry can be a second later than it.
        scaled = hpa.last_scaled > since + 1 and (step.old or step.writer)
        if scaled or step.writer:
            return [
                explain(hpa.last_scaled if scaled else step.time, step.old, step.new, step.new, grounds, Evidence())
            ]
    # The last leader may have stopped between its write and its entry.
    to_or_from_rest = 0 in (step.old, step.new) and grounds.rests_at == 0
    ours = step.writer == FIELD_MANAGER or step.new == grounds.ordered or to_or_from_rest
    return [_plain(step, history.UNKNOWN if ours else history.EXTERNAL)]


def _plain(step: Step, reason: str, by: str = "") -> Change:
    by = "" if by == FIELD_MANAGER else by
    return Change(time=int(step.time), from_replicas=step.old, to_replicas=step.new, reason=reason, by=by or None)
