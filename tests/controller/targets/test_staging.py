"""Staged changes in virtual time, with the controller's real decisions and a workload that obeys them."""

import json
import random
from dataclasses import replace

import pytest

from controller.autoscalers.plan.bounds import decide
from controller.runtime.pause import Pause
from controller.runtime.signals import SignalState
from controller.targets.decision import Count, Situation
from controller.targets.pod_order import PodOrder, arrange, order_pods
from controller.targets.pods import Pod
from controller.targets.staging.ramp import next_stage, proxy_count
from metrics_adapter.catalog.scalers import Plan
from metrics_adapter.readings.verdicts import judge
from metrics_adapter.sources.base import Sample
from tests.controller.autoscalers.world import BUSY, CPU, FAILING, MONDAY_NOON, autoscaler_spec
from weir_core.errors import InvalidError
from weir_core.resources.staging import StagingStatus
from weir_core.resources.status import Timers

GUARD = {"name": "errors", "connectionRef": {"name": "prom"}, "prometheus": {"query": "x"}, "limit": {"max": 1}}
GUARD |= {"coolDown": "30s"}
QUARTERS = {"percent": 25, "interval": "10s"}


def workload(replicas, kind="Deployment", **spec):
    status = {"observedGeneration": 1, "updatedReplicas": 1000, "updateRevision": ""}
    metadata = {"name": "app", "generation": 1}
    return {"kind": kind, "metadata": metadata, "spec": {"replicas": replicas, **spec}, "status": status}


class Staged:
    """Every look starts from the status as it was stored, as after a restart, and comes only when it is asked for."""

    def __init__(self, replicas, kind="Deployment", policy="Parallel", spec=None, **staging):
        self.spec = autoscaler_spec(staging=staging, **(spec or {}))
        self.kind, self.policy, self.now, self.wish = kind, policy, MONDAY_NOON, replicas
        self.summary, self.guard, self.pause = BUSY, "WithinLimit", None
        self.progress, self.timers, self.pods, self.made, self.removed = StagingStatus(), Timers(), [], 0, []
        self.history = []
        self.resize(replicas)

    @property
    def serving(self):
        return sum(not pod.cut for pod in self.pods)

    def resize(self, replicas):
        while len(self.pods) < replicas:
            self.made += 1
            name = f"app-{len(self.pods) if self.kind == 'StatefulSet' else self.made}"
            self.pods.append(Pod(name, str(self.made), "Open", created=self.now))
        if self.kind == "Deployment":
            self.pods.sort(key=lambda pod: (pod.ready, pod.cut_at), reverse=True)
        self.removed += [(self.now, pod) for pod in self.pods[replicas:]]
        del self.pods[replicas:]

    def look(self):
        order = PodOrder(len(self.pods))
        if self.spec.staging.cutoff:
            order = order_pods(workload(len(self.pods), self.kind, podManagementPolicy=self.policy), self.pods)
        signals = SignalState(self.summary._replace(guards=[["errors", self.guard]]))
        situation = Situation(
            self.spec, signals, Count(self.wish, in_service=self.serving), self.timers, pause=self.pause
        )
        plan, before = decide(situation, self.now), (self.serving, len(self.pods))
        self.stage = next_stage(situation, plan, self.wish, order, self.progress, self.now)
        self.timers, moves = plan.timers, self.stage.moves
        self.due = min(self.stage.recheck_at, plan.recheck_at)
        self.progress = StagingStatus.parse_status(json.loads(json.dumps(self.stage.progress.to_json())))
        changes = {pod: replace(pod, gate="Open", ready=True, cut_at=0) for pod in moves.bring_back}
        changes |= {pod: replace(pod, gate="Closed", ready=False, cut_at=self.now) for pod in moves.cut_off}
        self.pods = [changes.get(pod, pod) for pod in self.pods]
        self.resize(moves.replicas)
        assert self.serving == moves.in_service
        if before != (self.serving, len(self.pods)):
            self.history.append((self.now - MONDAY_NOON, self.serving, len(self.pods)))
            self.look()

    def run(self, seconds, **changes):
        vars(self).update(changes)
        end, self.history = self.now + seconds, []
        self.look()
        while self.due <= end:
            self.now = self.due
            self.look()
        self.now = end
        return [
            (time, serving) if serving == count else (time, serving, count) for time, serving, count in self.history
        ]

    @property
    def reason(self):
        return self.stage.finding.reason


def test_each_step_is_a_share_of_the_whole_gap_and_the_other_direction_is_immediate():
    staged = Staged(2, scaleUp=QUARTERS)

    assert staged.run(100, wish=12) == [(0, 5), (10, 8), (20, 11), (30, 12)]
    assert staged.reason == "Settled"
    assert staged.run(100, wish=3) == [(100, 3)]


def test_a_new_wish_starts_from_the_real_count_and_does_not_cut_the_interval_short():
    staged = Staged(20, scaleDown=QUARTERS)

    assert staged.run(5, wish=4) == [(0, 16)]
    assert staged.run(100, wish=14) == [(10, 15), (20, 14)]


def test_pods_are_removed_each_after_its_own_observation_and_return_without_a_step():
    staged = Staged(10, scaleUp=QUARTERS, scaleDown=QUARTERS, cutoff={"observation": "15s"})

    assert staged.run(22, wish=2) == [(0, 8, 10), (10, 6, 10), (15, 6, 8), (20, 4, 8)]
    assert staged.run(0, wish=8) == [(22, 8)]
    assert staged.made == 10


def test_an_unknown_signal_holds_steps_and_removals_until_a_window_after_it_returns():
    staged = Staged(10, scaleDown=QUARTERS, cutoff={"observation": "15s"})
    staged.run(1, wish=2)

    assert staged.run(100, summary=FAILING) == []
    assert (staged.reason, staged.timers.hold_replicas) == ("SignalUnknown", 8)
    assert staged.run(100, summary=BUSY) == []
    assert staged.reason == "OutageHold"


def test_a_lowered_ceiling_is_followed_though_a_signal_is_unknown():
    staged = Staged(10, spec={"maxReplicas": 6}, scaleDown={"percent": 50, "interval": "10s"})

    assert staged.run(100, wish=2, summary=FAILING) == [(0, 8), (10, 6)]


@pytest.mark.parametrize(("action", "count"), [("Pause", 6), ("Rollback", 10)])
def test_a_breach_holds_a_fall_until_its_cool_down_has_passed(action, count):
    staged = Staged(10, scaleDown=QUARTERS, guards=[GUARD | {"action": action}])
    staged.run(11, wish=2)
    staged.run(1, wish=3)

    staged.run(88, guard="Breached")
    assert (staged.serving, staged.reason) == (count, "GuardBreached")
    assert staged.run(100, guard="Unreachable") == []
    assert staged.run(29, guard="WithinLimit") == []
    assert staged.reason == "CoolingDown"
    assert staged.run(100)[0][0] == 230


@pytest.mark.parametrize(("after", "count"), [(9, 10), (11, 2)])
def test_the_last_step_can_be_rolled_back_for_one_interval(after, count):
    staged = Staged(10, scaleDown={"percent": 100, "interval": "10s"}, guards=[GUARD | {"action": "Rollback"}])
    staged.run(after, wish=2)

    staged.run(1, guard="Breached")

    assert staged.serving == count


@pytest.mark.parametrize(("holds", "count"), [(False, 9), (True, 3)])
def test_a_guard_holds_a_rise_only_if_asked_and_never_under_the_floor(holds, count):
    staged = Staged(1, spec={"minReplicas": 3}, guards=[GUARD | {"holdScaleUp": holds, "action": "Rollback"}])

    staged.run(100, wish=9, guard="Breached")

    assert staged.serving == count


def test_a_rise_stops_at_a_ceiling_that_the_proxy_has_yet_to_obey():
    staged = Staged(2, spec={"maxReplicas": 6}, scaleUp=QUARTERS)

    staged.run(100, wish=12)

    assert staged.serving == 6


def test_a_rollback_goes_as_high_as_a_schedule_allows():
    peak = {"name": "peak", "start": "0 8 * * *", "end": "0 20 * * *", "maxReplicas": 20}
    spec = {"maxReplicas": 6, "schedules": [peak]}
    staged = Staged(20, spec=spec, scaleDown=QUARTERS, guards=[GUARD | {"action": "Rollback"}])
    staged.run(11, wish=4)

    staged.run(1, guard="Breached")

    assert staged.serving == 20


def test_a_breach_wakes_nothing():
    staged = Staged(4, spec={"minReplicas": 0}, scaleDown=QUARTERS, guards=[GUARD | {"action": "Rollback"}])
    staged.run(30, wish=0)

    assert (staged.run(100, guard="Breached"), staged.pods) == ([], [])


def test_a_workload_that_is_woken_on_its_way_to_zero_keeps_its_pods():
    situation = Situation(autoscaler_spec(minReplicas=0, staging={"cutoff": {}}), SignalState(BUSY), Count(0), Timers())

    assert proxy_count(situation, decide(situation, MONDAY_NOON), 6) == 6


def test_a_pause_brings_pods_back():
    staged = Staged(5, cutoff={})
    staged.run(1, wish=1)

    assert staged.run(1000, pause=Pause()) == [(1, 5)]


def test_a_pod_that_is_still_ready_is_not_removed_and_an_unready_one_is_cut_off_first():
    slow, broken = Pod("a", "a", "Closed", ready=True, cut_at=1), Pod("b", "b", "Open", ready=False)
    order = order_pods(workload(3), [Pod("c", "c", "Open", created=9), broken, slow])

    moves = arrange(order, 1, 5, 100, held=False)

    assert (moves.replicas, moves.cut_off) == (3, (broken,))


def test_pods_that_a_quota_keeps_from_existing_do_not_hold_a_fall():
    moves = arrange(order_pods(workload(9), [Pod("a", "a", "Open"), Pod("b", "b", "Open")]), 1, 5, 100, held=False)

    assert (moves.replicas, moves.cut_off) == (2, ())


@pytest.mark.parametrize(
    ("value", "ready", "wish"), [(140, 10, 20), (140, 5, 10), (210, 5, 15), (80, 5, 10), (35, 5, 5)]
)
def test_pods_that_are_starting_do_not_multiply_a_wish(value, ready, wish):
    plan = Plan.of_autoscaler(autoscaler_spec(signals=[], metrics=[CPU], staging={"scaleUp": QUARTERS}))

    assert judge(plan, {"metrics_0": Sample(value, 0)}, 10, ready=ready)["metrics_0"].wish == wish


@pytest.mark.parametrize(
    ("staging", "fault"),
    [
        ({"scaleUp": {"percent": 0, "interval": "1s"}}, "staging.scaleUp.percent"),
        ({"cutoff": {"observation": "0"}}, "staging.cutoff.observation"),
        ({"guards": [GUARD | {"limit": {"min": 2, "max": 1}}]}, r"guards\[0\].limit.min"),
        ({"guards": [GUARD, GUARD]}, "two guards"),
    ],
)
def test_a_bad_field_is_named(staging, fault):
    with pytest.raises(InvalidError, match=fault):
        autoscaler_spec(staging=staging)


@pytest.mark.parametrize("seed", range(40))
def test_whatever_happens_only_observed_pods_go_and_the_wish_is_reached(seed):
    chance = random.Random(seed)
    paces = {
        direction: {"percent": chance.randint(1, 100), "interval": f"{chance.randint(1, 20)}s"}
        for direction in chance.sample(["scaleUp", "scaleDown"], chance.randint(0, 2))
    }
    guard, observation = GUARD | {"action": chance.choice(["Pause", "Rollback"])}, chance.randint(1, 30)
    kind, policy = chance.choice(["Deployment", "StatefulSet"]), chance.choice(["Parallel", "OrderedReady"])
    staged = Staged(8, kind, policy, cutoff={"observation": f"{observation}s"}, guards=[guard], **paces)
    for _ in range(20):
        serving, count, wish = staged.serving, len(staged.pods), chance.randint(1, 12)
        state = chance.choice(["WithinLimit"] * 4 + ["Breached", "Unreachable"])
        summary = chance.choice([BUSY] * 9 + [FAILING])
        staged.run(0, wish=wish, guard=state, summary=summary)
        assert staged.serving >= min(wish, count)
        staged.run(chance.randint(0, 40))
        assert min(wish, serving) <= staged.serving <= 12
        if state != "WithinLimit" or summary.reason:
            assert staged.serving >= serving
            assert len(staged.pods) >= count
        assert all(pod.cut and time >= pod.cut_at + observation for time, pod in staged.removed)
        if (kind, policy) == ("StatefulSet", "OrderedReady"):
            assert len(staged.pods) - staged.serving <= 1

    staged.run(1400, guard="WithinLimit", summary=BUSY)
    assert (staged.serving, len(staged.pods), staged.reason) == (staged.wish, staged.wish, "Settled")
