"""One signal's replica count under `target.maxDelay`."""

import math
from typing import NamedTuple

from metrics_adapter.sizing import rule, whole_items
from metrics_adapter.sizing.arrivals import Arrivals, Rates
from metrics_adapter.sizing.backlog import LONGEST_USUAL_INTERVAL, Backlog, backlog_of
from metrics_adapter.sizing.counts import UNPARTITIONED, Counts
from metrics_adapter.sizing.draft import USUAL_STARTUP, Draft, ceiling_of, pause_of, probe_due, rounded, startup_of
from metrics_adapter.sizing.goal import (
    HOT_PARTITION,
    NO_CONSUMERS,
    PARTITION_LIMIT,
    SINK_SATURATED,
    STUCK_RECORD,
    Goal,
    Sizing,
)
from metrics_adapter.sizing.learner import Learner
from metrics_adapter.sizing.queue_meter import QueueMeter
from metrics_adapter.sizing.surges import Surges
from metrics_adapter.sources.flow import Flow, Tally
from weir_core.resources.learned import Learned

__all__ = ["Goal", "Sizer", "Sizing"]

ASSUMED_PACE = 1.0
"""The records a second of a consumer that has shown nothing yet. It is low, since not knowing calls for more."""
_COMMIT_INTERVAL = 5.0
_FIRST_SIGHT = 10.0
"""A pace shows after this long, or after a commit interval if that is longer."""
_OFTEN = rule.SYNC / 2
"""A commit interval that is worth waiting out."""
_KEEPING_UP = 1.0
"""The most that records wait where there is no backlog."""
_LONGEST_SETTLING = 300.0
_RISEN = 1.25
_PROBE_STEP = 2 / 3
_NO_RATES = Rates(0.0, 0.0, 0.0, 0.0, seasoned=False)
_MESSAGES = {
    HOT_PARTITION: "partition {} has more work than one consumer can do, so more replicas cannot help it; "
    "spread its keys over more partitions, or make the consumer faster",
    STUCK_RECORD: "partition {} has records but its commit is not advancing, so more replicas cannot help it; "
    "look in the consumer's log for a record that it cannot get past",
    SINK_SATURATED: "more than {} replicas brought no more throughput, so something that they share is the limit; "
    "give the database or service behind them more capacity",
    PARTITION_LIMIT: "the partitions give work to no more than {} replicas, and those do not keep up; "
    "add partitions, or make the consumer faster",
    NO_CONSUMERS: "records wait, and no consumer has come for them; "
    "look in the pods' log for why they do not connect, and check the name of the group or the queue",
}


class _Seen(NamedTuple):
    flow: Flow
    known: Learned
    plant: rule.Plant
    backlog: Backlog
    rates: Rates
    replicas: int
    running: float


class Sizer:
    __slots__ = ("_arrivals", "_counts", "_draft", "_flow", "_learner", "_queue", "_read_at", "_surges", "goal")

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._arrivals = Arrivals(goal.max_delay)
        self._draft = Draft()
        self._learner = Learner(goal, self._draft)
        self._surges: Surges | None = None
        self._queue: QueueMeter | None = None
        self._flow: Flow | None = None
        self._read_at = 0.0
        self._counts = Counts(1, goal.consumers_per_replica)

    def observe(self, flow: Flow, replicas: int | None, partitions: int, learned: Learned | None, now: float) -> None:
        """Take in one read. `replicas` includes those still starting; `partitions` consumers can be given work."""
        self._flow, self._read_at = flow, now
        self._draft.rebase(learned)
        pace = self._pace(self._draft.current)
        grain = max(self._queue.stale, self.goal.concurrency / pace if pace else 0.0) if self._queue else 0.0
        self._arrivals.observe(flow.arrival_rate, now, grain)
        self._counts = Counts(max(1, partitions), self._learner.per_replica, flow.spread)
        self._learner.observe(flow, replicas, self._counts, now)
        startup, rates = self._draft.current.startup, self._arrivals.rates
        if rates and startup and startup > self.goal.max_delay:
            self._surges = self._surges or Surges(now)
            self._surges.observe(rates.lasting, startup, now)
        else:
            self._surges = None

    def observe_queue(
        self, tally: Tally, replicas: int | None, ready: int | None, learned: Learned | None, now: float
    ) -> None:
        """The same for a queue with no partitions. `ready` of the replicas are Ready, if that is known."""
        if self._queue is None or now <= self._read_at:  # a clock that is set back makes the history useless
            self._queue = QueueMeter(self.goal)
        flow = self._queue.observe(tally, replicas, ready, self._pace(self._draft.known(learned)), now)
        self.observe(flow, replicas, UNPARTITIONED, learned, now)

    def proposal(self, learned: Learned | None, now: float) -> Learned | None:
        """What `learned` should become, if this replica has newer evidence that differs materially."""
        return self._draft.revision_of(learned)

    def replicas_for(self, rate: float, learned: Learned | None) -> int | None:
        """The count that a steady arrival rate needs. None while the throughput is unknown or only a lower bound."""
        known = self._draft.known(learned)
        if self._flow is None or not self._pace(known):
            return None
        return self._plant(self._flow, known, waking=False).for_rate(rate) if rate > 0 else 0

    def size(self, replicas: int | None, learned: Learned | None, now: float) -> Sizing | None:
        """None while Warming. The first step from zero waits for no arrival rate."""
        flow = self._flow
        if replicas is None and flow and flow.consumers and flow.members == 0:
            replicas = 0  # a new Autoscaler is woken before it has a status
        rates = self._arrivals.rates or (_NO_RATES if replicas == 0 else None)
        if flow is None or rates is None or replicas is None:
            return None
        known = self._draft.known(learned)
        plant, running = self._plant(flow, known, waking=not replicas), self._learner.running(flow, replicas, now)
        shown = self.goal.replica_throughput or known.replica_throughput or 0.0
        pace = shown / plant.counts.per_replica if flow.assigned else shown * running
        interval = max(known.commit_interval or 0.0, flow.commit_interval or 0.0) if replicas or flow.members else None
        backlog = backlog_of(flow, pace, interval, plant.pause, self._read_at)
        queue = self._queue
        rates = whole_items.with_spare(rates, plant) if queue else rates
        seen = _Seen(flow, known, plant, backlog, rates, replicas, running)
        # A Job that ends is no scale-down, so there is no count to hold steady.
        wanted = rule.count_for(plant, backlog, rates, 0, running) if self.goal.jobs else self._count(seen, now)
        if queue:
            wanted = whole_items.corrected(wanted, replicas, queue, self.goal, plant, rates)
        trying = wanted < replicas and (flow.consumers or rates.mean) and self._may_probe(known, now)
        probing = trying and wanted < rule.count_for(
            plant, backlog, rates, replicas, running, self._reserve(plant, rates)
        )
        limit, subject = self._limit(seen)
        # An adapter that is new may have seen only the lull between two batches.
        unsure = not rates.seasoned or backlog.silent
        held = unsure or backlog.delay > plant.max_delay or self._learner.is_starting(flow, replicas, plant.counts, now)
        if held and not self.goal.jobs:
            wanted = max(wanted, replicas)
        ceiling = ceiling_of(known, now)
        if ceiling and (wanted > ceiling or (wanted == ceiling and backlog.age > plant.budget and not limit)):
            wanted, limit, subject = ceiling, SINK_SATURATED, str(ceiling)
        elif known.ceiling and wanted > 2 * known.ceiling:
            wanted = plant.counts.above(2 * known.ceiling - 1)  # it has expired: try more, but spare the sink
        elif not self.goal.jobs:
            wanted = plant.counts.past_tolerance(wanted, replicas)
        details = {
            "backlog": round(backlog.records),
            "replicaThroughput": self._pace(known),
            "replicaThroughputAtLeast": None if self._pace(known) else known.replica_throughput,
            "arrivalRate": rounded(rates.mean) if queue and self._arrivals.rates else None,
            "abandoned": (queue and queue.abandoned) or None,
            "commitIntervalSeconds": known.commit_interval,
            "ceiling": ceiling,
            "probeFrom": replicas if probing and wanted < replicas else None,
        }
        shown_details = {name: value for name, value in details.items() if value is not None}
        return Sizing(wanted, limit, _MESSAGES[limit].format(subject) if limit else "", shown_details, backlog.delay)

    def _plant(self, flow: Flow, known: Learned, *, waking: bool) -> rule.Plant:
        goal = self.goal
        # A Job may take only what it works on at once, and has to start for that.
        assumed = goal.concurrency / USUAL_STARTUP if goal.jobs else ASSUMED_PACE * self._counts.per_replica
        throughput = goal.replica_throughput or known.replica_throughput or assumed
        if waking and not self._pace(known):  # a trickle proves next to nothing
            throughput = max(throughput, assumed)
        if self._queue and not goal.replica_throughput:
            silence, sure = self._queue.silence, bool(self._pace(known))
            throughput = whole_items.throughput_despite(silence, throughput, goal.concurrency, sure=sure)
        pause = self._queue.stale if self._queue else pause_of(known)
        usual = LONGEST_USUAL_INTERVAL if goal.connector else _COMMIT_INTERVAL
        interval = known.commit_interval or flow.commit_interval or usual
        return rule.Plant(self._counts, goal.max_delay, throughput, startup_of(known), pause, interval)

    def _count(self, seen: _Seen, now: float) -> int:
        flow, known, plant, backlog, rates, replicas, running = seen
        counts, reserve = plant.counts, self._reserve(plant, rates)
        if not flow.consumers and not rates.mean and not rates.lasting:
            return min(replicas, plant.for_rate(reserve) if self._pace(known) else 1)
        if running and not self._pace(known) and self._is_being_timed(flow, now):
            return replicas
        if replicas and not (self.goal.replica_throughput or known.replica_throughput):
            # A first commit is about to show a pace. It is not waited for with old records, or with a heap of them.
            heap = not running and backlog.records > rates.lasting * plant.max_delay
            slow = self._queue and self._queue.silence
            if not heap and not slow and backlog.age < plant.max_delay / 2:
                return replicas
            return max(replicas, rule.count_for(plant, backlog, rates, replicas, running))
        wanted = rule.count_for(plant, backlog, rates, replicas, running, reserve)
        steady_for, sight = now - self._learner.changed_at, max(_FIRST_SIGHT, plant.commit_interval)
        probing = self._may_probe(known, now) and backlog.age < plant.trial_delay
        keeping_up = backlog.age < _KEEPING_UP + (self._queue.blur if self._queue else 0.0)
        if wanted > replicas:
            if probing and self._learner.lowered_at == self._learner.changed_at and rates.lasting < _RISEN * rates.mean:
                return replicas  # a probe has gone below what the old figure allows, and has not failed
            # A lower bound may be far too low, and the backlog is about to show the real figure.
            if not running or self._pace(known):
                return wanted
            if keeping_up and plant.commit_interval <= _OFTEN:
                return replicas
            return min(wanted, max(counts.trim(max(2 * replicas, replicas + 4)), counts.above(replicas)))
        calm = self._learner.coping and keeping_up and not rates.rise and reserve <= rates.mean
        if probing and calm and steady_for > max(min(plant.max_delay, _LONGEST_SETTLING), 3 * sight):
            # Offsets show that a consumer can do more only when it is given more.
            bold = replicas if self._pace(known) else counts.trim(math.ceil(replicas * _PROBE_STEP))
            below, blind = counts.below(replicas), 0.0 if flow.assigned else plant.commit_interval
            for fewer in (min(bold, below), below):
                if rule.is_safe_to_try(plant, rates.mean, replicas, fewer, blind):
                    return min(wanted, fewer)
        return wanted

    def _limit(self, seen: _Seen) -> tuple[str, str]:
        """Why more replicas would not help, and the partition or count to blame."""
        flow, known, plant, backlog, rates, replicas, running = seen
        if backlog.stuck:
            return STUCK_RECORD, backlog.stuck
        if replicas and not running and flow.consumers:
            waited = self._read_at - max(self._learner.changed_at, min(each.waiting for each in flow.consumers))
            return NO_CONSUMERS if waited > plant.startup or backlog.delay > plant.max_delay else "", ""
        if not self._pace(known) or backlog.age <= plant.budget:
            return "", ""
        counts, clearing = plant.counts, backlog.records / (rule.DRAIN * plant.max_delay)
        if plant.load(counts.most, rates.mean, clearing) <= 1:
            return "", ""
        if flow.spread and counts.is_hot(rates.mean, clearing):
            return HOT_PARTITION, flow.spread.top
        overrun = replicas >= counts.most and plant.load(counts.most, rates.mean) > rule.UTILIZATION
        return PARTITION_LIMIT if overrun else "", str(counts.most)

    def _reserve(self, plant: rule.Plant, rates: Rates) -> float:
        """The rate to stay ready for. The longer a start outlasts maxDelay, the less of a surge can wait for it."""
        if self._surges is None or plant.startup <= plant.max_delay:
            return 0.0
        return rates.mean + (self._surges.reach(rates.mean) - rates.mean) * (1 - plant.max_delay / plant.startup)

    def _is_being_timed(self, flow: Flow, now: float) -> bool:
        """New members show their pace within seconds. A change before then would be a blind one."""
        timed = flow.stretch is not None and flow.stretch.began >= flow.rebalanced
        often = not self._queue.silence if self._queue else (flow.commit_interval or math.inf) <= _OFTEN
        return often and not timed and now - flow.rebalanced < 2 * _FIRST_SIGHT

    def _may_probe(self, known: Learned, now: float) -> bool:
        return probe_due(known, now) and not self.goal.replica_throughput and not self.goal.jobs

    def _pace(self, known: Learned) -> float | None:
        """One replica's throughput, where that is more than a lower bound."""
        return self.goal.replica_throughput or (known.replica_throughput if known.measured else None)
