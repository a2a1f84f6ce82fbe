import pytest

from weir_core.errors import InvalidError
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.connection import ConnectionSpec, Grant
from weir_core.resources.signal import MetricSpec
from weir_core.resources.status import AutoscalerStatus
from weir_core.resources.stored import Stored
from weir_core.summary import Summary

SIGNAL = {"name": "lag", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"}, "target": {"value": 1}}
WORKLOAD = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": 10, "signals": [SIGNAL]}
CONNECTOR = {"scaleTargetRef": None, "connector": {"connectionRef": {"name": "connect"}, "name": "s3 archive"}}
WINDOW = {"name": "office", "start": "0 7 * * 1-5", "end": "0 21 * * *", "minReplicas": 3}
CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}}
SECRET = {"secretKeyRef": {"name": "login", "key": "password"}}


def signal(**fields):
    return {"signals": [SIGNAL | fields]}


def window(**fields):
    return {"schedules": [WINDOW | fields]}


def formula(expression):
    return {"formula": {"expression": expression, "target": {"averageValue": 1}}}


def refusal(model, spec):
    with pytest.raises(InvalidError) as caught:
        model.parse(spec)
    return caught.value.message


def test_defaults_are_those_of_the_field_reference():
    spec = AutoscalerSpec.parse(WORKLOAD | {"idle": {}, "fallback": {"replicas": 2}} | window())
    assert (spec.min_replicas, spec.mode, spec.signals[0].activation) == (1, "Auto", 0)
    assert (spec.idle.replicas, spec.idle.after, spec.fallback.after) == (0, 300, 60)
    assert (spec.schedules[0].time_zone, spec.signals[0].connection_ref.kind) == ("UTC", "Connection")


@pytest.mark.parametrize(
    ("change", "proxied"),
    [
        ({"minReplicas": 0}, False),
        ({"signals": []} | window(), False),
        ({"signals": [], "metrics": [CPU]}, False),
        (signal(target=None) | formula("lag / 2"), False),
        ({"mode": "Preview"}, True),
        (CONNECTOR | signal(kafka={}, connectionRef=None), True),
        (CONNECTOR | {"connector": {"strimzi": {"name": "archive"}}} | signal(kafka={}), True),
    ],
)
def test_a_good_autoscaler_is_accepted_and_only_connectors_and_previews_get_a_proxy(change, proxied):
    assert AutoscalerSpec.parse(WORKLOAD | change).proxied is proxied


@pytest.mark.parametrize(
    ("change", "start"),
    [
        ({"minReplicas": 11}, "spec.minReplicas: minReplicas must not be above"),
        ({"minReplicas": -1}, "spec.minReplicas:"),
        *(({"maxReplicas": bad}, "spec.maxReplicas:") for bad in (0, "3", 2.5, True, 2**31, None)),
        ({"maxReplica": 3}, "spec.maxReplica:"),
        ({"min_replicas": 3}, "spec.min_replicas:"),
        ({"mode": "auto"}, "spec.mode:"),
        ({"scaleTargetRef": None}, "spec: set exactly one of scaleTargetRef and connector"),
        ({"connector": CONNECTOR["connector"]}, "spec: set exactly one of scaleTargetRef and connector"),
        *(({"scaleTargetRef": {"name": bad}}, "spec.scaleTargetRef.name:") for bad in ("a/b", "..", "")),
        ({"signals": []}, "spec.signals: give at least one"),
        ({"signals": [SIGNAL, SIGNAL]}, "spec.signals: two signals have the same name"),
        (signal(prometheus={"query": "up"}), "spec.signals[0]: set exactly one of kafka"),
        (signal(kafka=None), "spec.signals[0]: set exactly one of kafka"),
        *((signal(name=bad), "spec.signals[0].name:") for bad in ("a.b", "Lag", "a\n", "status", "kafka-consumer-lag")),
        *(
            (signal(target={"averageValue": bad}), "spec.signals[0].target.averageValue:")
            for bad in (0, "0m", -1, "1u", "ten", True, "10P", [1])
        ),
        (signal(target={}), "spec.signals[0].target: set exactly one"),
        (signal(target={"value": 1, "averageValue": 1}), "spec.signals[0].target: set exactly one"),
        (signal(target=None), "spec.signals: each signal needs a target"),
        (signal(activation=-1), "spec.signals[0].activation:"),
        (signal(connectionRef=None), "spec.signals: each signal needs a connectionRef"),
        (signal(kafka={}), "spec.signals: each Kafka signal of a workload needs kafka.consumerGroup"),
        (signal(kafka={"topics": ["a"], "topicPattern": "a"}), "spec.signals[0].kafka: set at most one"),
        (signal(kafka={"topics": ["a b"]}), "spec.signals[0].kafka.topics[0]:"),
        (signal(kafka={"partitions": "1-"}), "spec.signals[0].kafka.partitions:"),
        ({"idle": {"replicas": 2}}, "spec.idle.replicas:"),
        *(({"idle": {"after": bad}}, "spec.idle.after:") for bad in (300, "5 minutes")),
        ({"minReplicas": 0, "signals": [], "metrics": [CPU]}, "spec.minReplicas: idling needs a signal"),
        ({"fallback": {"replicas": -1}}, "spec.fallback.replicas:"),
        (window(start="at seven"), "spec.schedules[0].start:"),
        (window(end=WINDOW["start"]), "spec.schedules[0].end:"),
        (window(timeZone="Paris"), "spec.schedules[0].timeZone:"),
        (window(maxReplicas=2), "spec.schedules[0].minReplicas:"),
        (window(minReplicas=None), "spec.schedules[0]: set minReplicas"),
        ({"metrics": [CPU | {"type": "Pods"}]}, "spec.metrics[0].resource:"),
        ({"behavior": {"scaleUp": {"policies": []}}}, "spec.behavior.scaleUp.policies:"),
        (formula("lga"), "spec.formula.expression:"),
        (formula("formula") | signal(name="formula"), "spec.signals[0].name:"),
        (formula("lag") | {"signals": [SIGNAL, SIGNAL | {"name": "b", "target": None}]}, "spec.signals[1].target:"),
        (CONNECTOR | {"connector": {"name": "a"}}, "spec.connector.connectionRef:"),
        (CONNECTOR | {"minReplicas": 0}, "spec.minReplicas: a connector always has"),
        (CONNECTOR | {"idle": {}}, "spec.idle.replicas: a connector always has"),
        (CONNECTOR | window(minReplicas=0), "spec.schedules: a connector always has"),
        (CONNECTOR | window(minReplicas=None, maxReplicas=0), "spec.schedules: a connector always has"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_bad_autoscaler_is_refused_with_its_field(change, start):
    assert refusal(AutoscalerSpec, WORKLOAD | change).startswith(start)


def kafka(**fields):
    return {"kafka": {"bootstrapServers": ["kafka:9092"]} | fields}


def prometheus(**fields):
    return {"prometheus": {"url": "http://prometheus:9090"} | fields}


@pytest.mark.parametrize(
    ("spec", "start"),
    [
        ({}, "spec: set exactly one"),
        (kafka() | prometheus(), "spec: set exactly one"),
        (kafka(bootstrapServers=["kafka"]), "spec.kafka.bootstrapServers[0]:"),
        (kafka(bootstrapServersFrom=SECRET), "spec.kafka: set exactly one"),
        (kafka(tls={"cert": SECRET}), "spec.kafka.tls: cert and key"),
        (kafka(sasl={"mechanism": "PLAIN", "username": SECRET}), "spec.kafka.sasl.password:"),
        (kafka(sasl={"mechanism": "OAUTHBEARER"}), "spec.kafka.sasl.oauth:"),
        (kafka() | {"refreshInterval": "10ms"}, "spec.refreshInterval:"),
        (prometheus(url="prometheus:9090"), "spec.prometheus.url:"),
        (prometheus(url="http://me:hunter2@prometheus"), "spec.prometheus.url:"),
        (prometheus(bearerToken={"value": "hunter2"}), "spec.prometheus.bearerToken."),
        (prometheus(bearerToken=SECRET, aws={"region": "eu-west-1"}), "spec.prometheus: set at most one"),
        (prometheus(headers=[{"name": "X-Key", "value": "hunter2"} | SECRET]), "spec.prometheus.headers[0]:"),
    ],
)
def test_a_bad_connection_is_refused_with_its_field_and_without_its_secrets(spec, start):
    message = refusal(ConnectionSpec, spec)
    assert message.startswith(start)
    assert "hunter2" not in message


def test_a_metric_must_name_its_group():
    assert refusal(MetricSpec, {"connectionRef": {"name": "a"}, "kafka": {}}).startswith("spec.kafka.consumerGroup:")


@pytest.mark.parametrize(
    ("patterns", "name", "covered"),
    [
        ([], "a", False),
        (["shop-*"], "shop-archive", True),
        (["shop-*"], "my-shop-archive", False),
        (["shop"], "Shop", False),
        (["a?"], "ab", False),
        (["[ab]"], "a", False),
        (["x", "[ab]?"], "[ab]?", True),
    ],
)
def test_a_grant_covers_only_the_connectors_that_it_names(patterns, name, covered):
    assert Grant.parse({"namespaceSelector": {}, "connectors": patterns}).covers(name) is covered


@pytest.mark.parametrize("spec", [None, [], WORKLOAD | {"maxReplicas": 0}])
def test_a_bad_stored_object_fails_only_when_its_spec_is_used(spec):
    metadata = {"namespace": "shop", "name": "orders", "uid": "u", "creationTimestamp": "2026-01-01T00:00:00Z"}
    stored = Stored.read(AutoscalerSpec, {"metadata": metadata, "spec": spec})
    with pytest.raises(InvalidError, match=r"^spec"):
        _ = stored.spec


def test_a_status_from_a_newer_release_is_read_and_a_spoilt_one_is_empty():
    timers = {"quietSince": "2026-01-01T00:00:00Z"}
    assert AutoscalerStatus.parse_status({"new": 1, "timers": timers | {"new": 1}}).timers.to_json() == timers
    assert AutoscalerStatus.parse_status({"timers": {"quietSince": "soon"}}) == AutoscalerStatus()


def test_a_summary_is_compact_keeps_a_wish_of_zero_and_ignores_newer_fields():
    assert Summary(0, wish=0).to_json() == {"generation": 0, "wish": 0}
    full = Summary(3, True, 100, "Stale", "old", 4, 8, "lag")
    assert Summary.from_json(full.to_json() | {"uid": "u", "new": 1}) == full
