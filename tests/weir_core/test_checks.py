"""Every fault of one resource, by its path."""

import copy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_cli.manifests import read_manifests
from weir_core.checks import KINDS, NAME_RULES, faults_of, held_target, is_weir, spec_of
from weir_core.resources.autoscaler import AutoscalerSpec

FOLDER = Path(__file__).parents[2] / "examples"
EXAMPLES = [found.value for found in read_manifests([str(FOLDER)]) if is_weir(found.value)]
SIGNAL = {"name": "a", "connectionRef": {"name": "k"}, "kafka": {"consumerGroup": "g"}, "target": {"value": 1}}
SPEC = {"scaleTargetRef": {"name": "app"}, "maxReplicas": 5, "signals": [SIGNAL]}


def resource(kind="Autoscaler", name="app", **spec):
    spec = SPEC | spec if kind == "Autoscaler" else spec
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def faults(document):
    return {fault.field: fault.message for fault in faults_of(document)}


def test_each_example_is_sound():
    assert EXAMPLES
    assert [faults_of(example) for example in EXAMPLES] == [[]] * len(EXAMPLES)


def test_all_faults_are_found_at_once_and_each_once():
    window = {"name": "w", "start": "61 * * * *", "end": "0 6 * * *", "timeZone": "Mars/Base"}
    document = resource(
        name="App",
        minReplicas=9,
        restoreOnDelete="true",
        mode="preview",
        idle={"after": 30},
        schedules=[window],
        fallback={"replica": 2},
    )

    assert sorted(fault.field for fault in faults_of(document)) == [
        "metadata.name",
        "spec.fallback.replica",
        "spec.idle.after",
        "spec.minReplicas",
        "spec.mode",
        "spec.restoreOnDelete",
        "spec.schedules[0]",
        "spec.schedules[0].start",
        "spec.schedules[0].timeZone",
    ]


CA = {"secretKeyRef": {"name": "a", "key": "b", "namespace": "c"}}
ONE_FAULT = [
    (resource(minReplica=1), "spec.minReplica", "did you mean minReplicas?"),
    (resource(mode="Preveiw"), "spec.mode", "did you mean Preview?"),
    (resource() | {"kind": "AutoScaler"}, "kind", "did you mean Autoscaler?"),
    (resource() | {"apiVersion": "weir.io/v1"}, "apiVersion", "did you mean weir.dev/v1alpha1?"),
    (resource() | {"mode": "Auto"}, "mode", "did you mean spec.mode?"),
    (resource(signals=[SIGNAL | {"topics": ["t"]}]), "spec.signals[0].topics", "spec.signals[0].kafka.topics?"),
    (resource(maxReplicas="5"), "spec.maxReplicas", "remove the quotes"),
    (resource(maxReplicas=None), "spec.maxReplicas", "has no value"),
    (resource(maxReplicas=0), "spec.maxReplicas", "must be at least 1"),
    (resource(signals=[SIGNAL, SIGNAL]), "spec.signals[1]", "the same name"),
    (resource(signals=[SIGNAL, SIGNAL | {"name": "b", "target": None}]), "spec.signals[1]", "needs a target"),
    (resource(formula={"expression": "a + b", "target": {"value": 1}}), "spec.formula.expression", "the signals are a"),
    (resource("Metric", "a.b", connectionRef={"name": "p"}, kafkaConnect={}), "metadata.name", "DNS label"),
    (
        resource("Connection", prometheus={"url": "https://p", "tls": {"ca": CA}}),
        "spec.prometheus.tls.ca.secretKeyRef.namespace",
        "only for a ClusterConnection",
    ),
]


@pytest.mark.parametrize(("document", "field", "cause"), ONE_FAULT, ids=[case[1] for case in ONE_FAULT])
def test_one_mistake_is_one_fault_with_its_cure(document, field, cause):
    assert is_weir(document)
    assert list(faults(document)) == [field]
    assert cause in faults(document)[field]


@pytest.mark.parametrize("version", ["azure.crossplane.io/v1", "metrics.weir.dev/v1alpha1"])
def test_another_groups_kind_of_the_same_name_is_not_ours(version):
    assert not is_weir({"apiVersion": version, "kind": "Connection"})


def test_each_rule_that_a_crd_has_on_the_whole_object_has_its_twin():
    wanted = {kind: len(definition.validations) for kind, definition in KINDS.items() if definition.validations}

    assert {kind: len(rules) for kind, rules in NAME_RULES.items()} == wanted


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(EXAMPLES), st.randoms(use_true_random=True))
def test_a_spoilt_example_has_a_fault_or_a_spec_that_the_servers_read(example, random):
    document = copy.deepcopy(example)
    for holder, key in random.sample(list(places(document)), 2):
        holder[key] = copy.deepcopy(random.choice([None, True, -1, 0, 0.5, "", "x", "5", [], [None], {}, {"x": 1}]))

    assert faults_of(document) or spec_of(document).to_json()


def test_a_target_is_the_same_by_any_version_and_a_connector_by_any_connection_to_its_url():
    def held(namespace="shop", url=None, **spec):
        return held_target(namespace, AutoscalerSpec.parse(SPEC | spec), url)

    def sink(name):
        return {"scaleTargetRef": None, "connector": {"connectionRef": {"name": name}, "name": "sink"}}

    assert held() == held(scaleTargetRef={"apiVersion": "apps/v2", "name": "app"}) != held("other")
    assert held(mode="Preview") is None
    assert held(**sink("a")) != held(**sink("b"))
    assert held("one", "http://c.kafka/", **sink("a")) == held("two", "http://c.kafka", **sink("b"))
    assert held("one", "http://c:8083", **sink("a")) != held("two", "http://c:8083", **sink("a"))
