"""One signal's replica count under `target.maxDelay`."""

import math

from metrics_adapter.sizing import rule
from metrics_adapter.sizing.arrivals import Arrivals, Rates
from metrics_adapter.sizing.counts import Counts
from metrics_adapter.sizing.flow import FIRST_PATIENCE, Flow, patience
from metrics_adapter.sizing.goal import HOT_PARTITION, PARTITION_LIMIT, SINK_SATURATED, STUCK_RECORD, Goal, Sizing
from metrics_adapter.sizing.learner import Learner
from metrics_adapter.sizing.notebook import Notebook, ceiling_of, pause_of, probe_due, startup_of
from metrics_adapter.sizing.surges import Surges
from weir_core.resources.learned import Learned

__all__ = ["Goal", "Sizer", "Sizing"]

_COMMIT_INTERVAL = 5.0
_CONNECT_COMMIT_INTERVAL = 60.0
_REBALANCE = 30.0
"""A group may stand still for this much longer after a change."""
_CRASHING = 120.0
_LONGEST_SETTLING = 300.0
_PROBE_STEP = 2 / 3
_MESSAGES = {
    HOT_PARTITION: "partition {} has more work than one consumer can do, so more replicas cannot help it; "
    "spread its keys over more partitions, or make the consumer faster",
    STUCK_RECORD: "partition {} has records but its commit is not advancing, so more replicas cannot help it; "
    "look in the consumer's log for a record that it cannot get past",
    SINK_SATURATED: "more than {} replicas brought no more throughput, so something that they share is the limit; "
    "give the database or service behind them more capacity",
    PARTITION_LIMIT: "the partitions give work to no more than {} replicas, and those do not keep up; "
    "add partitions, or make the consumer faster",
}


class Sizer:
    __slots__ = ("_arrivals", "_counts", "_flow", "_learner", "_notebook", "_surges", "_waking", "goal")

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self._arrivals = Arrivals(goal.max_delay)
        self._notebook = Notebook()
        self._learner = Learner(goal, self._notebook)
        self._surges: Surges | None = None
        self._waking = False
        """There has been no commit since the count was 0."""
        self._flow = Flow()
        self._counts = Counts(1, goal.consumers_per_replica)

    def observe(self, flow: Flow, replicas: int | None, partitions: int, learned: Learned | None, now: float) -> None:
        """Take in one sweep. `replicas` includes those still starting; `partitions` consumers can be given work."""
        self._flow = flow
        if max(1, partitions) != self._counts.partitions:
            self._counts = Counts(max(1, partitions), self.goal.consumers_per_replica)
        self._arrivals.observe(flow.arrival_rate, now)
        self._waking = replicas == 0 or (self._waking and flow.silence > 0)
        self._notebook.open(learned)
        self._learner.observe(flow, replicas, self._counts, now)
        startup, rates = self._notebook.page.startup, self._arrivals.rates
        if rates and startup and startup > self.goal.max_delay:
            self._surges = self._surges or Surges(now)
            self._surges.observe(rates.lasting, startup, now)
        else:
            self._surges = None

    def proposal(self, learned: Learned | None, now: float) -> Learned | None:
        """What `learned` should become, if this replica has newer evidence that differs materially."""
        return self._notebook.draft(learned)

    def replicas_for(self, rate: float, learned: Learned | None) -> int | None:
        """The count that a steady arrival rate needs. None while the throughput is unknown or only a lower bound."""
        known = self._notebook.known(learned)
        plant = self._plant(known)
        if plant is None or not self._flow.partitions or not self._is_sure(known):
            return None
        return plant.for_rate(rate) if rate > 0 else 0

    def size(self, replicas: int | None, learned: Learned | None, now: float) -> Sizing | None:
        """None while Warming."""
        rates, flow = self._arrivals.rates, self._flow
        if rates is None or replicas is None:
            return None
        known = self._notebook.known(learned)
        wanted, limit, subject = self._decide(known, rates, replicas, now)
        if not rates.seasoned and not limit:
            wanted = max(wanted, replicas)  # it may have seen only the lull between two batches
        if flow.stuck and not limit:
            limit, subject = STUCK_RECORD, flow.waiting
        ceiling = ceiling_of(known, now)
        if ceiling and (wanted > ceiling or (wanted == ceiling and flow.behind and not limit)):
            wanted, limit, subject = ceiling, SINK_SATURATED, str(ceiling)
        elif known.ceiling and wanted > 2 * known.ceiling:
            wanted = self._counts.above(2 * known.ceiling - 1)  # it has expired: try more, but spare the sink
        elif limit != HOT_PARTITION:
            wanted = self._counts.past_tolerance(wanted, replicas)
        details = {
            "backlog": flow.backlog if flow.complete else None,
            "replicaThroughput": self.goal.replica_throughput or (known.measured and known.replica_throughput),
            "replicaThroughputAtLeast": None if self._is_sure(known) else known.replica_throughput,
            "commitIntervalSeconds": known.commit_interval,
            "ceiling": ceiling,
        }
        message = _MESSAGES[limit].format(subject) if limit else ""
        return Sizing(wanted, limit, message, {name: value for name, value in details.items() if value is not None})

    def _plant(self, known: Learned) -> rule.Plant | None:
        goal = self.goal
        if not (throughput := goal.replica_throughput or known.replica_throughput):
            return None
        usual = _CONNECT_COMMIT_INTERVAL if goal.connector else _COMMIT_INTERVAL
        interval = known.commit_interval or self._flow.commit_interval or usual
        return rule.Plant(self._counts, goal.max_delay, throughput, startup_of(known), pause_of(known), interval)

    def _decide(self, known: Learned, rates: Rates, replicas: int, now: float) -> tuple[int, str, str]:
        """The count, what limits it, and the partition to blame."""
        flow, counts, plant = self._flow, self._counts, self._plant(known)
        if not flow.lag and not rates.mean and not rates.lasting:
            return min(replicas, plant.for_rate(self._reserve(plant, rates)) if plant else 1), "", ""
        steady_for = now - self._learner.changed_at
        interval = max(known.commit_interval or 0.0, flow.commit_interval or 0.0) or None
        if not replicas or (self._waking and not flow.members and steady_for < FIRST_PATIENCE):
            everything = flow._replace(backlog=flow.lag, top_backlog=0, complete=True)
            if plant and self._is_sure(known):
                return rule.count_for(plant, everything, rates, replicas), "", ""
            return max(replicas, 1), "", ""
        # Members that keep changing excuse a silence only for so long: a record can crash its consumer.
        unexcused = max(
            steady_for - max(_REBALANCE, pause_of(known)), 0.0 if self._waking else flow.silence - _CRASHING
        )
        if min(flow.silence, unexcused) > patience(interval):
            return replicas, STUCK_RECORD, flow.waiting
        if plant is None or (interval and flow.silence > 1.5 * interval + 1):
            return replicas, "", ""  # after a rebalance or a stall, the next commit will tell
        at_most = self._learner.at_most
        if self._is_sure(known) and (beside := rule.count_beside_hot(plant, flow, rates, replicas, at_most)):
            late = flow.top_backlog * counts.per_replica > plant.throughput * plant.budget
            return beside, HOT_PARTITION if late else "", flow.top
        wanted = self._count(known, plant, rates, replicas, now)
        if (
            min(wanted, replicas) >= counts.most
            and self._is_sure(known)
            and rule.is_overrun(plant, flow, rates, wanted)
        ):
            return wanted, PARTITION_LIMIT, str(counts.most)
        return wanted, "", ""

    def _count(self, known: Learned, plant: rule.Plant, rates: Rates, replicas: int, now: float) -> int:
        flow, counts, steady_for = self._flow, self._counts, now - self._learner.changed_at
        if flow.members and flow.members < replicas * counts.per_replica and steady_for < plant.startup:
            growth = plant.growth(rates.lasting, flow.members / counts.per_replica, plant.startup - steady_for)
            flow = flow._replace(backlog=flow.backlog + int(growth))
        wanted, sure = rule.count_for(plant, flow, rates, replicas, self._reserve(plant, rates)), self._is_sure(known)
        settled = steady_for > max(min(plant.max_delay, _LONGEST_SETTLING), 3 * plant.commit_interval)
        if wanted > replicas:
            if sure:
                return replicas if self._on_trial(known, plant, steady_for, now) else wanted
            # A lower bound would ask for far too many, and the backlog is about to show the real figure.
            deep = flow.behind > 1 and flow.backlog > rates.mean * max(plant.max_delay, 3 * plant.commit_interval)
            return max(replicas, min(wanted, counts.trim(2 * replicas))) if deep and settled else replicas
        if not flow.complete:
            return replicas
        if settled and self._may_probe(known, rates, now):
            bold = replicas if sure else counts.trim(math.ceil(replicas * _PROBE_STEP))
            return min(wanted, counts.below(replicas), bold)
        return wanted

    def _reserve(self, plant: rule.Plant, rates: Rates) -> float:
        """The rate to stay ready for. The longer a start outlasts maxDelay, the less of a surge can wait for it."""
        if self._surges is None or plant.startup <= plant.max_delay:
            return 0.0
        return rates.mean + (self._surges.reach(rates.mean) - rates.mean) * (1 - plant.max_delay / plant.startup)

    def _is_sure(self, known: Learned) -> bool:
        """The throughput is more than a lower bound."""
        return bool(self.goal.replica_throughput or known.measured)

    def _on_trial(self, known: Learned, plant: rule.Plant, steady_for: float, now: float) -> bool:
        """A probe has gone below what the old figure allows, and its outcome is not in yet."""
        trying = steady_for < _REBALANCE + plant.pause + 3 * plant.commit_interval
        return probe_due(known, now) and not self.goal.replica_throughput and (trying or not self._flow.behind)

    def _may_probe(self, known: Learned, rates: Rates, now: float) -> bool:
        """Offsets show that a consumer can do more only when it is given more."""
        flow = self._flow
        calm = self._learner.coping and not flow.stuck and flow.backlog <= rates.mean * self.goal.max_delay / 4
        return probe_due(known, now) and calm and not self.goal.replica_throughput
