"""Reading rules, and the metrics that they make of series."""

import json
import textwrap
from pathlib import Path

import pytest

from metrics_adapter.rules.config import check_rules
from metrics_adapter.rules.defaults import default_rules
from metrics_adapter.rules.file import load_rules
from metrics_adapter.rules.index import build_index
from metrics_adapter.rules.resources import NAMESPACES, NODES, PODS, Resource, Resources
from metrics_adapter.rules.series import SeriesReader
from metrics_adapter.status import StatusError
from weir_core.documents import FileError, read_documents
from weir_core.errors import TransientError
from weir_core.kube.kinds import Kind

EXAMPLE = (Path(__file__).parents[3] / "examples/rules/config.yaml").read_text()
INGRESSES = Resource(Kind("networking.k8s.io/v1", "Ingress", "ingresses"), "ingress")
CLUSTER = Resources([NAMESPACES, PODS, NODES, INGRESSES])


async def index_of(listing, section="rules", *rules):
    config = {section: [{"seriesQuery": "q", "metricsQuery": "x"} | rule for rule in rules]}
    return await build_index(load_rules(json.dumps(config).encode(), "f"), {"q": listing}, CLUSTER)


def test_every_fault_is_found_with_its_line():
    text = """\
        rules:
        - seriesQuery: {a: b}
          metricQuery: x
          seriesFilters: [{is: a, isNot: b}, {is: (?=x)}]
          name: {matches: (a)(b)}
          resources: {template: x, namespaced: 3, overrides: {pod: {group: x}}}
        externalRules: {}
        resourceRules: {window: 1.5m, cpu: {containerQuery: <<end>>}}
    """
    [config] = read_documents(textwrap.dedent(text).encode(), "f")
    expected = {
        "rules[0].seriesQuery": (2, "quote it"),
        "rules[0].metricQuery": (3, "did you mean metricsQuery?"),
        "rules[0].seriesFilters[0]": (4, "exactly one"),
        "rules[0].seriesFilters[1].is": (4, "RE2"),
        "rules[0].name.as": (5, "2 groups"),
        "rules[0].resources.template": (6, "<<.Resource>>"),
        "rules[0].resources.namespaced": (6, "true or false"),
        "rules[0].resources.overrides.pod.resource": (6, "required"),
        "externalRules": (7, "a list"),
        "resourceRules.window": (8, "not a duration"),
        "resourceRules.cpu.containerQuery": (8, "closes no if"),
    }

    found = {fault.field: fault for fault in check_rules(config)}

    assert found.keys() == expected.keys()
    for field, (line, cause) in expected.items():
        assert (config.line_of(found[field].path), cause in found[field].message) == (line, True), field


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff---\n" + EXAMPLE.replace("\n", "\r\n") + "---\n",
        EXAMPLE.replace("externalRules:", "---\nkind: Service\n---\nexternalRules:"),
        json.dumps({"kind": "List", "items": [{"kind": "ConfigMap", "data": {"config.yaml": EXAMPLE}}]}),
    ],
    ids=["crlf", "documents", "list"],
)
def test_an_untidy_file_gives_the_same_rules(text):
    rules = load_rules(text.encode(), "f")
    assert [rule.metric_name("http_x_total") for rule in rules.custom] == ["http_x_per_second"]
    assert (len(rules.external), list(rules.usage), rules.window) == (1, ["cpu", "memory"], 120)


def test_an_empty_file_is_no_way_to_drop_every_rule():
    with pytest.raises(FileError, match="holds no rules"):
        load_rules(b"# nothing\n", "f")


async def test_the_default_rules_name_series_as_the_chart_does():
    rules, labels = default_rules(), {"namespace", "pod", "instance"}
    containers = dict.fromkeys(["container_a_seconds_total", "container_b_total", "container_c"], labels)
    others = dict.fromkeys(["d", "e_total", "f_seconds_total", "g_seconds_total_total", "h} or vector(1)"], labels)
    listings = {rules.custom[0].series_query: containers, rules.custom[-1].series_query: others}

    index = await build_index(rules, listings, CLUSTER)

    rates = {name: "rate(" in "".join(map(str, entry.rule.query.parts)) for name, entry in index.custom[PODS].items()}
    assert rates == {"a": True, "b": True, "c": False, "d": False, "e": True, "f": True}
    assert index.custom.keys() == {PODS, NAMESPACES}


async def test_overrides_beat_the_template_which_also_runs_backwards():
    overrides = {"pod_name": "Pods", "pod": "pod", "ns": "namespace", "x": "widget"}
    resources = {
        "template": "k_<<.Group>>_<<.Resource>>",
        "overrides": {k: {"resource": v} for k, v in overrides.items()},
    }
    listing = {"a": {"pod_name", "ns", "k_networking_ingress", "k_no_thing"}, "b": {"pod"}}

    index = await index_of(listing, "rules", {"resources": resources})

    assert {name: entry.object_label for name, entry in index.custom[PODS].items()} == {"a": "pod_name", "b": "pod"}
    assert index.custom[INGRESSES]["a"][2:] == ("ns", "k_networking_k8s_io_ingress")
    assert index.warnings == {"rules[0]: the cluster has no resource widget"}


async def test_external_names_ignore_case_unless_that_leaves_a_choice():
    index = await index_of(
        dict.fromkeys(["Lag", "LAG", "Depth"], ()), "externalRules", {}, {"name": {"matches": "D.*"}}
    )

    assert (index.find_external("depth").rule.place, index.find_external("LAG").series) == ("externalRules[1]", "LAG")
    with pytest.raises(StatusError, match="differ only by case"):
        index.find_external("lag")


def read_series(body, size):
    reader = SeriesReader()
    for start in range(0, len(body), size):
        reader.feed(body[start : start + size])
    return reader.finish()


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_series_are_read_in_pieces_of_any_size(size):
    data = [{"__name__": "a", "pod": 'é"},{'}, {"__name__": "a", "node": "n"}]
    body = json.dumps({"status": "success", "data": data, "warnings": ["x"]}, ensure_ascii=False).encode()
    assert read_series(body, size) == ({"a": {"__name__", "pod", "node"}}, True)


@pytest.mark.parametrize("body", [b"", b"<html>", b"{}", b'{"status":"success","data":[{"a":"b"}', b'{"data":[1]}'])
def test_a_broken_answer_is_never_an_empty_list(body):
    with pytest.raises(TransientError, match="series API"):
        read_series(body, 100)
