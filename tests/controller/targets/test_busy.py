"""`busy` in virtual time, with the controller's real decisions and a workload that always deletes the worst pod."""

import math
import random
from dataclasses import replace

import pytest

from controller.targets.pods import MARK_LASTS, Pod, marking, unmarking
from controller.targets.staging.removal import Fall, Work, plan_removal
from metrics_adapter.readings.busy import busy_fault, work_by_pod
from metrics_adapter.sources.base import Sample, Series
from tests.controller.autoscalers.world import CONNECTOR, CPU, KAFKA, MONDAY_NOON, PROMETHEUS, autoscaler_spec
from tests.controller.targets.test_staging import workload
from weir_core.errors import InvalidError
from weir_core.gates import COST_BEFORE, MARKED_AT_LABEL

COST = "controller.kubernetes.io/pod-deletion-cost"
UNKNOWN = math.inf
WORK = PROMETHEUS | {"name": "work", "target": None}
SCRAPED = {"name": "waiting", "scrape": {"preset": "vllm"}, "target": {"averageValue": 4}}


def pods_with(*work):
    return [Pod(f"app-{index}", str(index), "None", work=value) for index, value in enumerate(work)]


def marked(pod, now):
    return replace(pod, marked_at=int(now), cost_in_force=marking(pod, now)["metadata"]["annotations"][COST])


class Workers:
    """A sample is taken every 2 s, and the controller looks only when it has asked to."""

    def __init__(self, pods, kind="Deployment", may_mark=True, max_wait=100, **spec):
        self.pods, self.kind, self.may_mark, self.max_wait, self.spec = pods, kind, may_mark, max_wait, spec
        self.now, self.waits, self.idle_since, self.patches, self.interrupted = MONDAY_NOON + 0.1, (), {}, 0, 0

    def look(self, goal):
        work = Work(workload(len(self.pods), self.kind, **self.spec), self.pods, self.now // 2 * 2)
        fall = Fall(max(0, len(self.pods) - goal), goal)
        plan = plan_removal(work, fall, self.max_wait, self.waits, self.idle_since, self.now, may_mark=self.may_mark)
        self.waits, self.idle_since = plan.waits, plan.idle_since
        changes = {pod: replace(pod, marked_at=0, cost_in_force=pod.cost) for pod in plan.unmark}
        changes |= {pod: marked(pod, self.now) for pod in plan.mark}
        self.pods, self.patches = [changes.get(pod, pod) for pod in self.pods], self.patches + len(changes)
        line = sorted(self.pods, key=lambda p: (p.assigned, p.phase, p.ready, int(p.cost_in_force or 0), -p.work))
        gone = (self.pods[::-1] if self.kind == "StatefulSet" else line)[: plan.most]
        self.pods, self.interrupted = [pod for pod in self.pods if pod not in gone], self.interrupted + plan.interrupted
        return gone, plan.recheck_at

    def run(self, seconds, goal):
        """The pods that were removed."""
        end, removed = self.now + seconds, []
        while self.now < end:
            gone, due = self.look(goal)
            removed, self.now = removed + gone, min(due, end)
        return removed

    def loses(self, seconds, goal):
        return sorted(int(pod.uid) for pod in self.run(seconds, goal))

    def set(self, index, **fields):
        self.pods = [replace(pod, **fields) if pod.uid == str(index) else pod for pod in self.pods]


def test_idle_pods_go_first_and_the_others_when_they_are_done():
    workers = Workers(pods_with(1, 0, UNKNOWN, 0, 3))

    assert workers.loses(50, goal=2) == [1, 3]
    workers.set(4, work=0)
    assert workers.loses(5, goal=2) == [4]
    assert (workers.patches, workers.waits, workers.interrupted) == (3, (), 0)


def test_a_pod_that_takes_work_after_it_was_chosen_stays_and_loses_its_mark():
    workers = Workers(pods_with(1, 0))
    assert workers.loses(1, goal=1) == []
    assert workers.pods[1].marked

    workers.set(1, work=1)

    assert workers.loses(50, goal=1) == []
    assert not workers.pods[1].marked_at


def test_after_max_wait_the_least_busy_go_and_each_lower_count_waits_for_itself():
    workers = Workers(pods_with(5, UNKNOWN, 1, 2))

    assert workers.loses(90, goal=3) == []
    assert workers.loses(20, goal=1) == [2]
    assert workers.loses(75, goal=1) == []
    assert workers.loses(10, goal=1) == [0, 3]
    assert workers.interrupted == 3


def test_a_wish_that_rises_again_ends_the_wait():
    workers = Workers(pods_with(1, 1))

    assert [workers.loses(90, goal) for goal in (1, 2, 1)] == [[], [], []]


def test_an_unready_pod_with_work_holds_the_count_since_it_would_be_deleted_first():
    workers = Workers(pods_with(1, 0, 0, 0))
    workers.set(0, ready=False)
    workers.set(3, ready=False, phase="Pending", running=False)

    assert workers.loses(50, goal=1) == [3]


def test_without_the_right_to_mark_the_count_falls_only_when_any_pod_may_go():
    workers = Workers(pods_with(1, 0, 0), may_mark=False)
    assert workers.loses(50, goal=2) == []

    workers.set(0, work=0)

    assert (len(workers.loses(5, goal=2)), workers.patches) == (1, 0)


def test_in_a_rollout_the_count_falls_only_when_all_pods_are_idle():
    workers = Workers(pods_with(1, 0, 0))
    workers.set(0, revision="new")
    assert workers.loses(50, goal=2) == []
    assert workers.waits[0].held

    workers.set(0, work=0)

    assert (len(workers.loses(5, goal=2)), workers.patches) == (1, 0)


@pytest.mark.parametrize(("policy", "lost"), [("Parallel", [3, 4]), ("OrderedReady", [])])
def test_a_stateful_set_stops_at_its_highest_busy_ordinal(policy, lost):
    workers = Workers(pods_with(0, 0, 1, 0, 0), "StatefulSet", podManagementPolicy=policy)
    workers.set(0, ready=False)
    assert workers.loses(50, goal=0) == lost

    workers.set(0, ready=True)

    assert (lost + workers.loses(10, goal=0), workers.patches) == ([3, 4], 0)


def test_marks_stay_until_the_replica_set_has_acted_and_are_renewed_before_they_run_out():
    leaving, staying = pods_with(UNKNOWN, 1)
    work = Work(workload(1), [marked(leaving, MONDAY_NOON), staying], -math.inf)

    soon, late = (
        plan_removal(work, Fall(0, 1), 9, (), {}, MONDAY_NOON + s, may_mark=True) for s in (1, MARK_LASTS - 9)
    )

    assert (soon.mark, soon.unmark, late.mark, late.unmark) == ((), (), (work.pods[0],), ())


@pytest.mark.parametrize("seed", range(30))
def test_no_pod_with_work_is_ever_removed_and_the_goal_is_reached_once_all_are_idle(seed):
    rng = random.Random(seed)
    costs = [rng.choice([None, "-5", "7", str(-(2**31))]) for _ in range(8)]
    pods = [replace(pod, cost=cost, cost_in_force=cost) for pod, cost in zip(pods_with(*[1] * 8), costs, strict=True)]
    workers = Workers(pods, rng.choice(["Deployment", "StatefulSet"]), rng.random() < 0.8, max_wait=10_000)
    for _ in range(20):
        workers.set(rng.randrange(8), work=rng.choice([0, 0, 1, UNKNOWN]), ready=rng.random() < 0.8)
        assert not any(pod.work for pod in workers.run(rng.choice([0.5, 3]), rng.randrange(9)))

    workers.pods = [replace(pod, work=0, ready=True) for pod in workers.pods]
    workers.run(20, goal=0)
    assert workers.pods == []


@pytest.mark.parametrize(("set_since", "given_back"), [({}, "7"), ({COST: "9"}, "9")])
def test_a_pod_gets_back_the_last_cost_that_its_owner_set(set_since, given_back):
    metadata = marking(Pod("a", "a", "None", cost="7"), MONDAY_NOON)["metadata"]
    metadata["annotations"] |= set_since
    pod = Pod.read({"metadata": metadata | {"name": "a", "creationTimestamp": "2026-01-01T00:00:00Z"}, "spec": {}})

    patch = unmarking(pod)["metadata"]

    assert (patch["labels"], patch["annotations"]) == ({MARKED_AT_LABEL: None}, {COST_BEFORE: None, COST: given_back})


def test_a_pods_series_are_added_up_and_a_signal_without_the_label_is_a_fault():
    parts = (Series({"pod": "a", "queue": "x"}, 0), Series({"pod": "a"}, 2), Series({"pod": "b"}, 0), Series({}, 5))

    assert (work_by_pod(Sample(7, 0, parts)), busy_fault(Sample(7, 0, parts))) == ({"a": 2, "b": 0}, ())
    assert busy_fault(Sample(5, 0, parts[-1:]))[0] == "NoPodLabel"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"busy": {"signal": "wrk"}, "signals": [PROMETHEUS]}, "busy.signal: no signal is named wrk"),
        ({"busy": {"signal": "lag"}, "signals": [KAFKA]}, "lag has no value for each pod"),
        ({"signals": [WORK]}, "to scale on"),
        ({"signals": [WORK], "metrics": [CPU], "minReplicas": 0}, "to wake the workload"),
        ({"signals": [WORK, SCRAPED], "minReplicas": 0}, "to wake the workload"),
        ({"signals": [WORK, KAFKA | {"target": None}]}, "each signal needs a target"),
        ({"scaleTargetRef": {"kind": "Rollout", "name": "a"}}, "only for a Deployment or a StatefulSet"),
        (CONNECTOR, "only for a Deployment or a StatefulSet"),
    ],
)
def test_a_spec_that_cannot_work_is_refused(fields, message):
    with pytest.raises(InvalidError, match=message):
        autoscaler_spec(**{"busy": {"signal": "work"}, "signals": [KAFKA, WORK]} | fields)
