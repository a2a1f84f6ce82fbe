"""From pods and their reads to a result, and what a spec may say."""

import pytest

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.scrape.pod import Pod
from metrics_adapter.sources.scrape.rate import WINDOW, Rate
from metrics_adapter.sources.scrape.total import PATIENCE, RESTART_HOLD, Read, part_of, total_of
from weir_core.errors import InvalidError
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.job_scaler import JobScalerSpec
from weir_core.sources.scrape import ScrapeQuery

NOW, CLOCK = 100.0, 1e9
READY = Pod("uid", "127.0.0.1", 80, False, False, True, 0, CLOCK, None)
PENDING = READY._replace(address="", pending=True, ready=False)
REFUSED = Failure("Unreachable", "connection refused")


def total(*pods, missing=0):
    parts = [part_of(f"p{index}", pod, last, NOW, CLOCK) for index, (pod, last) in enumerate(pods)]
    return total_of(parts, missing, NOW)


@pytest.mark.parametrize(
    ("pod", "last", "value", "reason"),
    [
        (READY, Read(2, NOW), 3, None),
        (READY, None, 1, "Warming"),
        (READY, REFUSED, 1, "Unreachable"),
        (READY, Read(2, NOW - 3), 3, "SlowPod"),
        (READY, Read(2, NOW, whole=False), 3, "RateWarming"),
        (READY._replace(address=""), None, 1, "Unreachable"),
        (READY._replace(ready=False), REFUSED, 1, "PodNotReady"),
        (READY._replace(ready=False), Read(2, NOW), 3, "PodNotReady"),
        (READY._replace(restarts=1), Read(0, NOW), 1, "PodRestarted"),
        (READY._replace(restarts=1, ready_since=CLOCK - RESTART_HOLD), Read(0, NOW), 1, None),
        (PENDING, None, 1, "PodPending"),
        (PENDING._replace(unschedulable_since=CLOCK - 1), None, 1, "PodPending"),
        (PENDING._replace(unschedulable_since=CLOCK - PATIENCE), None, 1, None),
    ],
)
def test_a_pod_in_doubt_makes_a_lower_bound(pod, last, value, reason):
    sample = total((READY, Read(1, NOW - 1)), (pod, last))

    assert (sample.value, sample.at_least, sample.time) == (value, bool(reason), NOW - 1)
    assert [(note.reason, note.message[:7]) for note in sample.notes] == [(reason, "pod p1:")] * bool(reason)
    assert sum(part.value for part in sample.series) == value


def test_the_broken_pod_is_named_before_those_that_start():
    sample = total((READY, Read(0, NOW)), *[(PENDING, None)] * 5, (READY, REFUSED))

    assert sample.notes[0] == ("Unreachable", "pod p6: connection refused")
    assert sample.notes[-1].message.startswith("3 more")
    assert sample.awake, "so that it does not idle"


def test_with_no_value_it_is_unknown_unless_there_is_no_replica():
    assert total((PENDING, None), (READY, REFUSED)) == Failure("Unreachable", "pod p1: connection refused")
    assert total((PENDING, None)).reason == total(missing=1).reason == "Warming"
    assert total((READY, Read(0, NOW - 3))).reason == "SlowPod"
    assert (total().value, total().at_least, total().awake) == (0, False, False)


def test_a_new_adapter_or_a_missing_pod_wakes_nothing():
    assert total((READY, Read(0, NOW, whole=False))) == Failure(
        "Warming", "pod p0: its counter has not been read for a whole window yet"
    )
    sample = total((READY, Read(0, NOW)), missing=2)
    assert (sample.at_least, sample.awake) == (True, False)


def test_a_rate_is_a_lower_bound_until_its_window_is_full_and_again_after_a_reset():
    rate = Rate()
    rates = [rate.add(second, 1000 + 6 * second) for second in range(40)]

    assert rates[0] == (0, False)
    assert rates[5] == (30 / WINDOW, False)
    assert set(rates[int(WINDOW) :]) == {(6, True)}
    assert rate.add(40, 3) == (0, False)
    assert rate.add(100, 123) == (2, True)


def document(status=(), metadata=(), **spec):
    ports = [{"name": "web", "containerPort": 80}, {"name": "dns", "containerPort": 53, "protocol": "UDP"}]
    status = {"phase": "Running", "podIP": "127.0.0.1"} | dict(status)
    return {
        "metadata": {"uid": "u", **dict(metadata)},
        "spec": {"containers": [{"ports": ports}], **spec},
        "status": status,
    }


@pytest.mark.parametrize(
    ("wanted", "host_network", "port"),
    [(9, False, 9), ("web", False, 80), ("dns", False, None), (80, True, 80), ("web", True, 80), (10255, True, None)],
)
def test_on_the_hosts_network_only_a_declared_port_is_the_pods(wanted, host_network, port):
    assert Pod.read(wanted, document(hostNetwork=host_network)).port == port


def test_a_closed_gate_is_no_doubt_and_a_pod_that_leaves_is_no_replica():
    conditions = [{"type": "Ready", "status": "False"}, {"type": "ContainersReady", "status": "True"}]

    assert Pod.read(80, document({"conditions": conditions})).ready
    assert Pod.read(80, document({"phase": "Failed"})) is None
    assert Pod.read(80, document(metadata={"deletionTimestamp": "2030-01-01T00:00:00Z"})) is None


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ({}, "exactly one of preset and metric"),
        ({"metric": "jobs"}, "port: metric needs a port"),
        ({"preset": "vllm", "rate": True}, "rate: a preset reads gauges"),
        ({"preset": "vllm", "port": "80"}, "port: must be a number with no quotes"),
        *(({"preset": "vllm", "port": port}, "port: must be a number from") for port in (0, 65536, True, 1.5, "a@b")),
        *(({"preset": "vllm", "path": path}, "path") for path in ("@elsewhere/", "/a b", "/a\n")),
        ({"preset": "vllm", "matchLabels": {"app.kubernetes.io/name": "a"}}, "select series, not pods"),
    ],
)
def test_a_bad_query_is_refused(query, fault):
    with pytest.raises(InvalidError, match=fault):
        ScrapeQuery.parse(query)


def test_it_needs_pods_to_read():
    spec = {"maxReplicas": 2, "signals": [{"name": "a", "scrape": {"preset": "tgi"}, "target": {"averageValue": 1}}]}
    job = {"spec": {"template": {"spec": {"containers": [{}], "restartPolicy": "Never"}}}}
    for model, more, fault in (
        (AutoscalerSpec, {"scaleTargetRef": {"name": "a"}, "minReplicas": 0}, "minReplicas: scrape cannot wake"),
        (AutoscalerSpec, {"scaleTargetRef": {"name": "a"}, "idle": {}}, "scrape cannot wake"),
        (AutoscalerSpec, {"connector": {"strimzi": {"name": "a"}}}, "a connector has none"),
        (JobScalerSpec, {"jobTemplate": job}, "only for an Autoscaler"),
    ):
        with pytest.raises(InvalidError, match=fault):
            model.parse(spec | more)
