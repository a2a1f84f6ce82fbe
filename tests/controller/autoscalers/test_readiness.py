import pytest

from controller.autoscalers.plan import readiness
from controller.autoscalers.plan.readiness import ReplicaCount, Shortfall
from controller.runtime.clock import Clock
from controller.targets.tasks import ConnectorState
from weir_core.connect import ConnectorStatus
from weir_core.duration import format_time
from weir_core.gates import CUT_OFF_BY
from weir_core.resources.learned import Learned

CRASH = {"state": {"waiting": {"reason": "CrashLoopBackOff"}}}
UNSCHEDULABLE = [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]


def pod(created=0, container=None, metadata=None, **status):
    containers = {"containerStatuses": [container]} if container else {}
    return {"metadata": {"creationTimestamp": format_time(created), **(metadata or {})}, "status": status | containers}


def story(census_at, pods_at=lambda now: [], seconds=1000):
    """(second, reason) for each change of the condition. `Starting` and `AllReady` are both given as True."""
    shortfall, finding, changes = Shortfall(), None, []
    for now in range(seconds):
        count = census_at(now)
        shortfall = readiness.next_shortfall(shortfall, count, now)
        fault = readiness.fault_of_pods(pods_at(now), now - 120)
        finding = readiness.replicas_ready(count, fault, shortfall, finding, 120, Clock(now))
        shown = finding.reason if finding.status == "False" else finding.status
        if not changes or changes[-1][1] != shown:
            changes.append((now, shown))
    return changes


@pytest.mark.parametrize(
    ("stuck", "reason"),
    [
        (pod(container=CRASH), "Crashing"),
        (pod(initContainerStatuses=[CRASH]), "Crashing"),
        (pod(container={"state": {"terminated": {"exitCode": 1}}, "restartCount": 3}), "Crashing"),
        (pod(container={"state": {"waiting": {"reason": "ImagePullBackOff"}}}), "ImagePullFailed"),
        (pod(container={"state": {"waiting": {"reason": "CreateContainerConfigError"}}}), "ContainerNotCreated"),
        (pod(conditions=UNSCHEDULABLE), "Unschedulable"),
        (pod(), "PodsNotReady"),
        (pod(container=CRASH, phase="Failed"), "PodsNotReady"),
        (pod(container=CRASH, metadata={"annotations": {CUT_OFF_BY: "app"}}), "PodsNotReady"),
    ],
)
def test_a_pod_gets_the_time_of_a_start_and_then_its_fault_is_named(stuck, reason):
    assert story(lambda now: ReplicaCount(3, 2, 3), lambda now: [stuck]) == [(0, "True"), (120, reason)]


def test_running_out_of_memory_is_told_from_other_crashes():
    killed = pod(container=CRASH | {"lastState": {"terminated": {"reason": "OOMKilled"}}})
    assert "memory" in readiness.fault_of_pods([pod(), killed], 0).message


def test_pods_that_are_never_made_are_missing_until_all_run():
    changes = story(lambda now: ReplicaCount(3, 1, 1) if now < 500 else ReplicaCount(3, 3, 3))
    assert changes == [(0, "True"), (120, "PodsMissing"), (500, "True")]


@pytest.mark.parametrize(
    "census_at",
    [
        lambda now: ReplicaCount(now // 30 + 2, now // 30, now // 30 + 2),
        lambda now: ReplicaCount(8, 6 + now // 20 % 2, 9),
    ],
    ids=["a long climb", "a long rollout"],
)
def test_a_shortfall_in_which_each_pod_starts_in_time_is_no_fault(census_at):
    assert story(census_at, lambda now: [pod(now - 30, conditions=UNSCHEDULABLE)]) == [(0, "True")]


def test_pods_that_crash_in_turns_are_a_fault_though_some_keep_becoming_ready():
    changes = story(lambda now: ReplicaCount(8, 3 + now % 2, 8), lambda now: [pod(now, CRASH)])
    assert changes == [(0, "True"), (120, "Crashing")]


def test_a_pod_that_is_ready_between_its_crashes_does_not_make_it_flap():
    changes = story(
        lambda now: ReplicaCount(1, int(now % 200 > 190 or now >= 800), 1), lambda now: [pod(container=CRASH)]
    )
    assert changes == [(0, "True"), (120, "Crashing"), (851, "True")]


@pytest.mark.parametrize(
    ("message", "reason"),
    [('pods "a-1" is forbidden: exceeded quota: small, requested: pods=1', "QuotaExceeded"), ("no", "PodsRefused")],
)
def test_a_replica_failure_counts_at_once_but_only_while_pods_lack(message, reason):
    failure = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": message}

    def census_at(now):
        status = {"readyReplicas": 2, "conditions": [failure]}
        return readiness.count_workload({"spec": {"replicas": 12 if now < 5 else 2}, "status": status})

    assert story(census_at) == [(0, reason), (5, "True")]


def test_a_learned_start_takes_the_place_of_the_default():
    assert [readiness.start_allowance(each) for each in ([], [Learned()], [Learned(startup=200)])] == [120, 120, 430]


@pytest.mark.parametrize(
    ("tasks", "count"),
    [
        (("RUNNING", "UNASSIGNED", "RUNNING"), (3, 2, None)),
        (("RUNNING", "FAILED", "RUNNING"), (3, 2, "TaskFailed")),
        (("RUNNING",), (1, 1, None)),
    ],
)
def test_a_connector_counts_its_running_tasks_and_may_choose_to_start_fewer(tasks, count):
    found = readiness.count_tasks(
        ConnectorState(3, ConnectorStatus(state="RUNNING", worker="w", tasks=tasks), steady=True)
    )
    assert (found.asked, found.ready, found.failure and found.failure.reason) == count
