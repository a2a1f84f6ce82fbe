import copy

import pytest

from controller.autoscalers.plan.hpa import desired_hpa
from controller.runtime.objects import canonical
from controller.runtime.pause import Pause
from tests.controller.autoscalers.world import BUSY, CONNECTOR, CPU, KAFKA, PROMETHEUS, World, scale_down
from weir_core.inputs import inputs_of
from weir_core.kube.kinds import Key
from weir_core.resources.stored import Stored

LATENCY = PROMETHEUS | {"name": "latency", "target": {"value": 0.25}}
PROXY = {"apiVersion": "weir.dev/v1alpha1", "kind": "ScaleProxy", "name": "orders"}
TOTAL, AVERAGE = {"type": "Value", "value": "5"}, {"type": "AverageValue", "averageValue": "5"}
NATIVE = [
    CPU,
    {"type": "ContainerResource", "containerResource": {"name": "memory", "container": "app", "target": AVERAGE}},
    {"type": "Pods", "pods": {"metric": {"name": "rps"}, "target": AVERAGE}},
    {
        "type": "Object",
        "object": {"describedObject": {"kind": "Service", "name": "web"}, "metric": {"name": "rps"}, "target": TOTAL},
    },
    {"type": "External", "external": {"metric": {"name": "queue"}, "target": AVERAGE}},
]


def hpa(api="external", **fields):
    world = World(3, BUSY, **fields)
    stored = Stored(Key("shop", "orders"), "uid-1", 1, "2026-01-01T00:00:00Z", {"team": "a"}, world.spec)
    return desired_hpa(stored, inputs_of(stored.spec), "orders", world.plan, api)


def external(name, **target):
    kind = "Value" if "value" in target else "AverageValue"
    label = "weir.dev/value" if "value" in target else "weir.dev/average-value"
    metric = {"name": name, "selector": {"matchLabels": {label: next(iter(target.values()))}}}
    return {"type": "External", "external": {"metric": metric, "target": {"type": kind} | target}}


def test_an_autoscaler_becomes_an_owned_hpa_with_one_external_metric_a_signal():
    made = hpa(minReplicas=2, signals=[KAFKA, LATENCY])
    assert (made["apiVersion"], made["kind"]) == ("autoscaling/v2", "HorizontalPodAutoscaler")
    assert made["spec"] == {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "orders"},
        "minReplicas": 2,
        "maxReplicas": 30,
        "metrics": [external("orders.lag", averageValue="100"), external("orders.latency", value="250m")],
    }
    (owner,) = made["metadata"]["ownerReferences"]
    assert (owner["kind"], owner["name"], owner["uid"], owner["controller"]) == ("Autoscaler", "orders", "uid-1", True)


def test_with_the_custom_api_a_signal_is_an_object_metric_of_the_autoscaler():
    described = {"apiVersion": "weir.dev/v1alpha1", "kind": "Autoscaler", "name": "orders"}
    target = {"type": "AverageValue", "averageValue": "100"}
    metric = {"name": "lag", "selector": {"matchLabels": {"weir.dev/average-value": "100"}}}
    assert hpa("custom")["spec"]["metrics"] == [
        {"type": "Object", "object": {"describedObject": described, "metric": metric, "target": target}}
    ]


def test_labels_reach_the_hpa_only_when_asked_for():
    metadata = hpa(hpa={"labels": {"tier": "gold"}, "annotations": {"note": "x"}})["metadata"]
    assert metadata["labels"] == {"app.kubernetes.io/managed-by": "weir", "tier": "gold"}
    assert metadata["annotations"] == {"note": "x"}


def test_native_metrics_of_all_five_types_pass_through():
    assert hpa(signals=[], metrics=NATIVE)["spec"]["metrics"] == NATIVE


@pytest.mark.parametrize("fields", [CONNECTOR, {"mode": "Preview"}], ids=["connector", "preview"])
def test_the_hpa_of_a_proxy_needs_no_pods(fields):
    spec = hpa(signals=[KAFKA, LATENCY], metrics=NATIVE, **fields)["spec"]
    assert spec["scaleTargetRef"] == PROXY
    translated = [
        external(f"orders.{name}", averageValue="1") for name in ["latency", *map("metrics_{}".format, range(4))]
    ]
    assert spec["metrics"] == [external("orders.lag", averageValue="100"), *translated, NATIVE[4]]


def test_a_formula_stands_in_for_the_signals_that_it_names():
    spec = hpa(signals=[KAFKA, PROMETHEUS], formula={"expression": "lag / 2", "target": {"averageValue": 7}})["spec"]
    assert spec["metrics"] == [
        external("orders.requests", averageValue="100"),
        external("orders.formula", averageValue="7"),
    ]


def test_behavior_is_completed_as_the_api_server_would():
    def policy(kind, value):
        return {"type": kind, "value": value, "periodSeconds": 15}

    up = {
        "stabilizationWindowSeconds": 0,
        "selectPolicy": "Max",
        "policies": [policy("Pods", 4), policy("Percent", 100)],
    }
    down = {"stabilizationWindowSeconds": 60, "selectPolicy": "Max", "policies": [policy("Percent", 100)]}
    assert hpa(behavior=scale_down(60))["spec"]["behavior"] == {"scaleUp": up, "scaleDown": down}


def test_a_pause_disables_both_directions():
    behavior = hpa(pause=Pause(), behavior=scale_down(60, selectPolicy="Min"))["spec"]["behavior"]
    assert [behavior[way]["selectPolicy"] for way in ("scaleUp", "scaleDown")] == ["Disabled", "Disabled"]


def test_a_connector_changes_at_most_once_a_commit_interval_unless_told_otherwise():
    behavior = hpa(behavior=scale_down(0, ("Pods", 1, 5)), **CONNECTOR)["spec"]["behavior"]
    assert min(policy["periodSeconds"] for policy in behavior["scaleUp"]["policies"]) >= 60
    assert behavior["scaleDown"]["policies"] == [{"type": "Pods", "value": 1, "periodSeconds": 5}]


def test_workers_leave_one_at_a_time_and_slower_than_connect_rebalances():
    tasks = {"name": "tasks", "connectionRef": {"name": "connect"}, "kafkaConnect": {}, "target": {"averageValue": 4}}
    (policy,) = hpa(signals=[tasks])["spec"]["behavior"]["scaleDown"]["policies"]
    assert (policy["type"], policy["value"]) == ("Pods", 1)
    assert policy["periodSeconds"] > 300


def with_metric(selector=None, average="2000"):
    metric = external("queue", averageValue=average)
    metric["external"]["metric"] = {"name": "queue"} | ({} if selector is None else {"selector": selector})
    return {"minReplicas": 1, "maxReplicas": 3, "metrics": [CPU, metric]}


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        (with_metric(), with_metric(average="2k")),
        (with_metric(average="1073741824"), with_metric(average="1Gi")),
        (with_metric(), with_metric() | {"metrics": with_metric()["metrics"][::-1]}),
        (with_metric(), with_metric() | {"behavior": None}),
        (with_metric({"matchLabels": {}}), with_metric({})),
        (with_metric({"matchExpressions": []}), with_metric({})),
        ({"behavior": scale_down(0, tolerance="0.05")}, {"behavior": scale_down(0, tolerance="50m")}),
    ],
)
def test_what_the_api_server_rewrites_is_no_drift(asked, stored):
    untouched = copy.deepcopy(asked)
    assert canonical(asked) == canonical(stored)
    assert asked == untouched


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        (with_metric(), with_metric(average="2001")),
        (with_metric(), with_metric() | {"maxReplicas": 4}),
        (with_metric(), with_metric() | {"metrics": [CPU]}),
        (with_metric({"matchLabels": {"tolerance": "1k"}}), with_metric({"matchLabels": {"tolerance": "1000"}})),
        (with_metric({"matchLabels": {"a": ""}}), with_metric()),
        ({"behavior": scale_down(0)}, {"behavior": scale_down()}),
    ],
)
def test_a_real_difference_is_drift(asked, stored):
    assert canonical(asked) != canonical(stored)
