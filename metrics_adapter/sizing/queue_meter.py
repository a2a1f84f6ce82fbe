"""From the tallies of a queue, in which any worker may take any item, to a Flow. Its members are whole replicas."""

import math
from collections import deque

from metrics_adapter.sizing.draft import USUAL_STARTUP
from metrics_adapter.sizing.goal import Goal
from metrics_adapter.sizing.late_acks import LateAcks
from metrics_adapter.sizing.learner import LONGEST_STARTUP
from metrics_adapter.sizing.ledger import Ledger, Movement
from metrics_adapter.sizing.timing import SLOW, Count, ItemTime
from metrics_adapter.sources.flow import Consumer, Flow, Stretch, Tally

_ABSENT = 30.0
"""After so long with items waiting and none taken, the replicas are no workers."""
_LEAST_ABANDONED, _FIRST_ABANDONED = 60.0, 3600.0
_LEAST_PATIENCE = 10.0
_JOINING = 5.0
_HELD_READS = 3
_FORGETTING = 5.0
"""Arrivals that cannot be seen are taken to fade, by two thirds in this many times maxDelay and an item's time."""


class QueueMeter:
    """One signal's history. Its public attributes are as of the latest read."""

    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._ledger: Ledger | None = None
        self._time, self._acks = ItemTime(0.0), LateAcks()
        self._count: Count | None = None
        self._asked: deque[tuple[float, int]] = deque()
        """The recent counts of replicas that were asked for, each with when it was last seen."""
        self._flow = Flow(assigned=True)
        self._now = self._progressed = self._emptied = -math.inf
        self._workers_each = self._running = 1
        self._held_each = 1.0
        self._shows_held = self._has_worked = False
        self._unseen = math.inf
        """The arrival rate that is assumed while a queue that shows only its depth is empty."""
        self.stale = self.blur = self.abandoned = self.waiting = self.unbegun = self.busy = 0.0
        """`blur` is how late a change may be seen. `busy` replicas have begun an item."""

    @property
    def silence(self) -> float:
        """For how many seconds workers have surely been busy and finished nothing. 0 unless that makes an item slow."""
        seconds = self._time.silence - 2 * self.stale - self.blur - self._acks.interval
        return seconds if seconds >= SLOW else 0.0

    def older_than(self, seconds: float) -> float:
        """How many of the items that a new replica could take have waited for longer."""
        newer = self._ledger.since(self._now - seconds) if self._ledger else 0.0
        return max(0.0, self.waiting - newer)

    def observe(self, tally: Tally, replicas: int | None, ready: int | None, pace: float | None, now: float) -> Flow:
        """`pace` is one replica's throughput, where that is given or was measured."""
        step, concurrency = now - self._now, self._goal.concurrency
        members, running = self._at_work(tally, replicas or 0, ready, now)
        slots = max(running * concurrency, tally.workers or 0)
        each = concurrency / pace if pace else 0.0
        waited, was_busy, abandoned, interval = self.waiting, self.busy, self.abandoned, self._acks.interval
        tally = self._acks.adjusted(tally, slots, now)
        depth = self._divide(tally, running, slots, each)
        if self._ledger is None:
            self._ledger, self._time, self._progressed = Ledger(tally, depth, now), ItemTime(now), now
            moved, rate = Movement(0.0, 0.0, sound=False), None
        else:
            self.stale, self.blur = tally.stale, max(step, tally.stale)
            assumed = self._assumed(tally, members * (pace or 0.0), pace or 0.0, bool(waited), step)
            moved = self._ledger.advance(tally, depth, assumed, max(_LEAST_PATIENCE, 3 * tally.stale, 3 * each), now)
            rate = moved.came / step
            if self.abandoned > abandoned or self._acks.interval != interval:  # what was held was not being worked on
                self._time, moved = ItemTime(now), moved._replace(sound=False)
            if pace and not tally.shows_traffic and (waited or self.waiting):
                self._unseen += (rate - self._unseen) * min(1.0, step / max(_ABSENT, 3 * each))
        self._now, self._emptied = now, self._emptied if self.waiting else now
        untaken = self._is_untaken(tally, moved, now)
        if untaken and not self._goal.jobs and (not self._has_worked or now - self._progressed > _ABSENT):
            members = 0
        flow = self._flow
        if (members, running) != (flow.members, self._running):
            flow, self._running, self._count = flow._replace(members=members, rebalanced=now), running, None
        if tally.shows_pace and moved.sound:
            busy = replicas or 0 if self._goal.jobs else 0.0 if untaken else (was_busy + self.busy) / 2
            # Where held items are not shown, only those that wait prove that workers are busy.
            seen = self._shows_held or (waited and self.waiting)
            # A mean rate is too late to time anything but slow items by.
            if self._goal.jobs or (seen and (tally.arrival_rate or 0.0) * SLOW <= 2 * slots):
                self._time.add(moved.left, moved.left * running / max(slots, 1), busy, step)
            else:
                self._time.silence = 0.0
            flow = flow._replace(stretch=self._stretch(tally, moved.left, flow, slots, now) or flow.stretch)
        if untaken or not moved.sound:
            self._count = None
        self._flow = flow._replace(arrival_rate=rate, consumers=self._consumers(tally, members, now))
        return self._flow if replicas is not None or untaken else self._flow._replace(members=None)

    def _at_work(self, tally: Tally, replicas: int, ready: int | None, now: float) -> tuple[int, int]:
        """How many replicas surely work, and how many may. A pod can be Ready long before its worker has begun."""
        counts, startup = self._asked, min(USUAL_STARTUP, self._goal.max_delay / 2)
        while counts and counts[-1][1] >= replicas:
            counts.pop()
        counts.append((now, replicas))
        while counts[0][0] <= now - startup:
            counts.popleft()
        settled, ready = counts[0][1], replicas if ready is None else min(ready, replicas)
        if self._goal.jobs:
            return replicas, ready
        if not tally.workers:
            return self._holding(tally, min(settled, ready), ready, now), ready
        if 0 < settled == ready == replicas and now - self._flow.rebalanced > startup:
            self._workers_each = max(1, tally.workers // replicas)
        connected = min(replicas, -(-tally.workers // self._workers_each))
        return connected, connected

    def _holding(self, tally: Tally, members: int, ready: int, now: float) -> int:
        """Under a backlog each worker holds its share, so new replicas have not begun until more is held."""
        before = self._flow.members or 0
        if not (tally.waiting and tally.held and before):
            return members
        if before == members == ready:
            self._held_each += (tally.held / members - self._held_each) / _HELD_READS
        absent = tally.held < self._held_each * (before + members) / 2 and now - self._flow.rebalanced < LONGEST_STARTUP
        return min(before, members) if absent else members

    def _divide(self, tally: Tally, running: int, slots: int, each: float) -> float:
        """Sorts the items into those that wait, are fetched ahead and are begun. Returns how many there are in all."""
        self.abandoned = sum(
            items
            for quiet, items in tally.holders
            if quiet > (max(_LEAST_ABANDONED, 3 * each * items) if each else _FIRST_ABANDONED)
        )
        held = min(tally.waiting, slots) if tally.mixed else max(0.0, (tally.held or 0.0) - self.abandoned)
        depth, begun = tally.waiting if tally.mixed else tally.waiting + held, min(held, slots)
        self._shows_held = self._shows_held or bool(held)
        self.waiting, self.unbegun = depth - (held if running else 0.0), depth - begun
        if self._acks.suspected:
            self.unbegun, self._time.silence = self.waiting, 0.0
        self.busy = running * (begun / slots if self._shows_held and slots else bool(self.waiting))
        return depth

    def _assumed(self, tally: Tally, capacity: float, pace: float, waited: bool, step: float) -> float:
        """The completions of a queue that counts none. Workers do all that they can while items wait."""
        if tally.shows_traffic or not pace:
            return 0.0
        self._unseen = min(self._unseen, self._running * pace)
        if waited and self.waiting:
            return capacity * step
        if tally.held is not None or tally.mixed:
            return min(capacity, self.busy * pace) * step
        self._unseen *= math.exp(-step / _FORGETTING / (self._goal.max_delay + self._goal.concurrency / pace))
        return self._unseen * step

    def _is_untaken(self, tally: Tally, moved: Movement, now: float) -> bool:
        """Items wait, and no worker has one or has lately finished one."""
        finished = bool(moved.left) and tally.shows_traffic
        # A worker that acknowledges an item before it begins is never seen to hold one.
        hidden = (tally.held, tally.workers) == (None, None) or (self._has_worked and not self._shows_held)
        if finished or hidden or tally.held or tally.workers or not self.waiting:
            self._progressed, self._has_worked = now, self._has_worked or finished or bool(tally.held)
        return bool(self.waiting) and now - self._progressed > 2 * self.stale * self._has_worked

    def _stretch(self, tally: Tally, left: float, flow: Flow, slots: int, now: float) -> Stretch | None:
        if self._goal.jobs or self._time.seconds * self._goal.concurrency >= max(SLOW, self.blur):
            self._count = None
            return self._time.stretch(now) if left else None
        stretch = None
        if count := self._count:
            count.add(left, self.unbegun, tally.arrival_rate, shared=self.waiting > 0 or self._running == 1)
            if not count.is_spoilt(self.unbegun, now):
                stretch = count.stretch(self.unbegun, self._running, slots, self.blur, now) if left else None
                if stretch is None:
                    return None
        # Statistics that come late may be those of the count before, and a worker connects before it gets items.
        settled = now - flow.rebalanced >= max(self.stale, _JOINING if tally.workers else 0.0)
        certain = flow.members == self._running > 0 and settled
        self._count = Count(self.unbegun, now) if left and certain else None
        return stretch

    def _consumers(self, tally: Tally, members: int, now: float) -> tuple[Consumer, ...]:
        if not self.unbegun or self._ledger is None:
            return ()
        oldest = self._ledger.oldest_of(self.unbegun)
        if tally.age is not None and self.waiting:  # an item that was delayed is older than its wait
            oldest = min(oldest, max(now - tally.age, self._emptied))
        return (Consumer(math.ceil(self.unbegun), oldest, "", now, now if members else self._progressed),)
