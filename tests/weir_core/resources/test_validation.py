"""The real API server refuses what the models refuse, and names the field."""

import pytest

from tests.support.cluster import ApiError
from tests.support.team import HPA, promql, resource
from weir_core.errors import InvalidError
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.connection import ConnectionSpec
from weir_core.resources.signal import MetricSpec

pytestmark = pytest.mark.servers("sandbox")

MODELS = {"Autoscaler": AutoscalerSpec, "Connection": ConnectionSpec, "Metric": MetricSpec}
SINK = {"scaleTargetRef": None, "connector": {"connectionRef": {"name": "connect"}, "name": "sink"}}
WINDOW = {"name": "night", "start": "0 22 * * *", "end": "0 6 * * *"}
CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}
SECRET = {"secretKeyRef": {"name": "a", "key": "b"}}
BROKERS = {"bootstrapServers": ["kafka:9092"]}
LAG = {"name": "lag", "connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": "g"}}
DELAY = {"maxDelay": "1m"}


def autoscaler(**changes):
    spec = {"scaleTargetRef": {"name": "app"}, "maxReplicas": 5, "signals": [promql(1)]} | changes
    return "Autoscaler", {key: value for key, value in spec.items() if value is not None}


REFUSED = {
    "min above max": (*autoscaler(minReplicas=6), "spec.minReplicas"),
    "two sources": (*autoscaler(signals=[promql(1, kafka={"consumerGroup": "g"})]), "spec.signals[0]"),
    "zero target": (*autoscaler(signals=[promql(1, 0)]), "spec.signals[0].target.averageValue"),
    "zero target as text": (*autoscaler(signals=[promql(1, "0.0")]), "spec.signals[0].target.averageValue"),
    "negative target": (*autoscaler(signals=[promql(1, -1)]), "spec.signals[0].target.averageValue"),
    "two targets": (*autoscaler(signals=[promql(1, target={"value": 1, "averageValue": 1})]), "signals[0].target"),
    "a delay and a threshold": (*autoscaler(signals=[LAG | {"target": DELAY | {"value": 1}}]), "signals[0].target"),
    "no target at all": (*autoscaler(signals=[LAG | {"target": {}}]), "signals[0].target"),
    "no delay at all": (*autoscaler(signals=[LAG | {"target": {"maxDelay": "0s"}}]), "signals[0].target.maxDelay"),
    "a delay without a queue": (
        *autoscaler(signals=[{"name": "load", "pods": {"selector": {"matchLabels": {"a": "b"}}}, "target": DELAY}]),
        "spec.signals[0].target.maxDelay",
    ),
    "reserved name": (*autoscaler(signals=[promql(1, name="status")]), "spec.signals[0].name"),
    "same name twice": (*autoscaler(signals=[promql(1), promql(2)]), "spec.signals"),
    "too many signals": (*autoscaler(signals=[promql(1, name=f"s{n}") for n in range(33)]), "spec.signals"),
    "query too long": (*autoscaler(signals=[promql("1" * 16_385)]), "spec.signals[0].prometheus.query"),
    "nothing to scale on": (*autoscaler(signals=None), "spec.signals"),
    "workload and connector": (*autoscaler(connector=SINK["connector"]), "scaleTargetRef"),
    "idle above the floor": (*autoscaler(idle={"replicas": 2}), "spec.idle.replicas"),
    "zero on CPU alone": (*autoscaler(signals=None, metrics=[CPU], minReplicas=0), "spec.minReplicas"),
    "a duration with no unit": (*autoscaler(idle={"after": "30"}), "spec.idle.after"),
    "a window that sets nothing": (*autoscaler(schedules=[WINDOW]), "spec.schedules[0]"),
    "zero tasks by minimum": (*autoscaler(**SINK, minReplicas=0), "spec.minReplicas"),
    "zero tasks by idling": (*autoscaler(**SINK, idle={"after": "1m"}), "spec.idle.replicas"),
    "zero tasks by schedule": (*autoscaler(**SINK, schedules=[WINDOW | {"maxReplicas": 0}]), "spec.schedules"),
    "a metric of the wrong type": (*autoscaler(metrics=[CPU | {"type": "Pods"}]), "spec.metrics[0]"),
    "a selector smuggled into a label": (
        "Connection",
        {"kafkaConnect": {"url": "http://c", "workerSelector": {"matchLabels": {"a": "b,c!=d"}}}},
        "spec.kafkaConnect.workerSelector.matchLabels",
    ),
    "two systems": ("Connection", {"kafka": BROKERS, "prometheus": {"url": "http://p"}}, "kafkaConnect"),
    "a password in a URL": ("Connection", {"prometheus": {"url": "http://a:b@p"}}, "spec.prometheus.url"),
    "no user name": (
        "Connection",
        {"kafka": BROKERS | {"sasl": {"mechanism": "PLAIN", "password": SECRET}}},
        "spec.kafka.sasl.username",
    ),
    "too quick": ("Connection", {"kafka": BROKERS, "refreshInterval": "10ms"}, "spec.refreshInterval"),
    "no group": ("Metric", {"connectionRef": {"name": "kafka"}, "kafka": {}}, "spec.kafka.consumerGroup"),
}


@pytest.mark.parametrize(("kind", "spec", "field"), REFUSED.values(), ids=REFUSED)
def test_the_api_server_and_the_model_both_refuse_it_by_its_field(cluster, kind, spec, field):
    with pytest.raises(ApiError) as by_server:
        cluster.call("POST", f"{cluster.path(kind, None, 'default')}?dryRun=All", resource(kind, "app", spec))
    with pytest.raises(InvalidError) as by_model:
        MODELS[kind].parse(spec)

    assert by_server.value.status == 422
    assert field in by_server.value.message
    assert field in by_model.value.message


@pytest.mark.parametrize("number", [100, 0.5, "0.5", "500m", "10k", "1Ki", "1e3"])
def test_a_number_is_taken_plain_or_as_a_quantity(cluster, number):
    _, spec = autoscaler(signals=[promql(1, number, activation=number)])

    stored = cluster.call(
        "POST", f"{cluster.path('Autoscaler', None, 'default')}?dryRun=All", resource("Autoscaler", "app", spec)
    )

    assert stored["spec"] == spec
    assert AutoscalerSpec.parse(stored["spec"]).signals[0].activation > 0


def test_what_gets_past_the_server_sets_a_condition_and_disturbs_no_other_object(team):
    team.deploy(name="bad")
    team.deploy()
    team.autoscale(promql(300), name="bad", schedules=[WINDOW | {"start": "61 * * * *", "minReplicas": 2}])
    team.autoscale(promql(300))

    condition = team.shows("Ready", "InvalidSpec", "bad")

    assert "spec.schedules[0].start" in condition["message"]
    team.reaches(3)
    assert team.get(HPA, "bad") is None
    team.refuses("bad.load", "spec.schedules[0].start")
    team.autoscale(promql(300), name="bad")
    team.reaches(3, "bad")
