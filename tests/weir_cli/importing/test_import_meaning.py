"""What an import prints means what it meant to KEDA, or the report says how it differs."""

import pytest
import yaml
from typer.testing import CliRunner

from tests.weir_cli.importing.test_import import kafka, login, manifest, run, scaled
from weir_cli.importing.command import app
from weir_core.duration import parse_time
from weir_core.formula import compile_formula
from weir_core.resources.autoscaler import AutoscalerSpec


def prometheus(query, **metadata):
    given = {"serverAddress": "http://prom.watch:9090", "query": query, "threshold": "5"}
    return {"type": "prometheus", "name": "load", "metadata": given | metadata}


def cron(start="0 9 * * *", end="0 17 * * *"):
    times = {"timezone": "Europe/Paris", "start": start, "end": end, "desiredReplicas": "3"}
    return {"type": "cron", "name": "day", "metadata": times}


def test_one_run_names_every_setting_to_assume_even_one_that_only_some_logins_need():
    held = login("sasl", "tls", "username", "password", "oauthTokenEndpointUri", "scopes")
    code, _, report = run(scaled(kafka("TriggerAuthentication")), held)
    named = {line.split("--assume s/")[1].split("=")[0] for line in report.splitlines() if "--assume" in line}
    assert (code, named) == (1, {"sasl", "tls", "oauthTokenEndpointUri", "scopes"})


def test_a_bare_host_is_one_of_kedas_namespace():
    trigger = kafka(bootstrapServers="a:9092,b.bus:9092,localhost:9092")
    code, (connection, _), report = run(scaled(trigger), flags=["--keda-namespace", "scaling"])
    assert connection["spec"]["kafka"]["bootstrapServers"] == ["a.scaling.svc:9092", "b.bus:9092", "localhost:9092"]
    assert (code, report.count("note: a becomes a.scaling.svc")) == (0, 1)


@pytest.mark.parametrize(
    ("host", "kind", "noted"),
    [
        ("plugin", "ClusterConnection", True),
        ("plugin.tools.svc.cluster.local", "ClusterConnection", True),
        ("10.0.0.7", "ClusterConnection", True),
        ("plugin.tools", "Connection", True),
        ("plugin.shop.svc", "Connection", False),
        ("plugin.example.com", "Connection", False),
    ],
)
def test_a_plug_in_out_of_a_plain_connections_reach_gets_a_cluster_connection(host, kind, noted):
    _, (connection, _), report = run(scaled({"type": "external", "metadata": {"scalerAddress": f"{host}:9090"}}))
    assert (connection["kind"], "ClusterConnection" in report) == (kind, noted)


@pytest.mark.parametrize(
    ("annotations", "ignored"), [({}, True), ({"autoscaling.keda.sh/paused-scale-in": "1"}, False)]
)
def test_the_way_to_zero_ignores_behavior_unless_scaling_in_is_paused(annotations, ignored):
    advanced = {"horizontalPodAutoscalerConfig": {"behavior": {"scaleDown": {"selectPolicy": "Disabled"}}}}
    _, (_, found), _ = run(scaled(kafka(), advanced=advanced, meta={"annotations": annotations}))
    assert AutoscalerSpec.parse(found["spec"]).idle.ignore_behavior is ignored


def test_a_fallback_of_zero_stays_one():
    _, (_, found), _ = run(scaled(kafka(), fallback={"replicas": 0, "failureThreshold": 2}))
    assert found["spec"]["fallback"]["replicas"] == 0


def test_a_cron_trigger_in_a_formula_is_its_count_while_open_and_else_zero():
    advanced = {"scalingModifiers": {"formula": "day > 0 ? load + day : day", "target": "5"}}
    code, (_, found), _ = run(scaled(cron(), prometheus("sum(queued)"), advanced=advanced))
    formula = AutoscalerSpec.parse(found["spec"]).compiled_formula
    times = ["06:59:59", "07:00:00", "14:59:59", "15:00:00", "07:30:00"]
    values = [formula.evaluate({"load": 40}, parse_time(f"2024-07-01T{time}Z")) for time in times]
    assert (code, "schedules" in found["spec"], values) == (0, False, [0, 43, 43, 0, 43])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("during('soon', '0 9 * * *')", "not a cron expression"),
        ("during('0 8 * * *', '0 9 * * *', 'Mars')", "not a time zone"),
        ("during('0 8 * * *')", r"during\('START', 'END', 'ZONE'\)"),
        (" || ".join(f"during('{n} 8 * * *', '0 9 * * *')" for n in range(9)), "at most 8"),
    ],
)
def test_a_bad_window_in_a_formula_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        compile_formula(f"{call} ? a : 0", ("a",))


@pytest.mark.parametrize(("end", "code"), [("0 17 * * 1-5", 0), ("0 2 * * 2-6", 0), ("0 17 * * *", 1)])
def test_a_window_that_keda_reads_in_another_way_is_reported(end, code):
    assert run(scaled(cron("0 9 * * 1-5", end)))[0] == code


@pytest.mark.parametrize(
    ("triggers", "least", "said"),
    [
        ([prometheus('sum(rate(hits{pod=~"app-.*"}[1m]))')], 1, "not carried over: the minimum becomes 1"),
        ([prometheus('sum(busy{job="app"}) or vector(0)', ignoreNullValues="false")], 1, "the minimum becomes 1"),
        ([prometheus('sum(queued{job="app-queue"})')], 0, "can never wake from zero"),
        ([prometheus('sum(busy{job="app"})'), kafka()], 0, ""),
        ([prometheus('sum(busy{job="app"})', ignoreNullValues="false")], 0, ""),
    ],
)
def test_a_metric_that_vanishes_with_its_pods_does_not_lead_to_zero_unwarned(triggers, least, said):
    _, (*_, found), report = run(scaled(*triggers))
    assert (found["spec"]["minReplicas"], "idle" in found["spec"]) == (least, not least)
    assert said in report if said else not report


def test_an_hpa_that_scales_to_zero_is_told_how_to_go_on():
    spec = {"scaleTargetRef": {"name": "app"}, "minReplicas": 0, "maxReplicas": 2}
    assert "into a signal" in run(manifest("HorizontalPodAutoscaler", spec, "autoscaling/v2"), command="hpa")[2]


def test_a_placeholder_is_one_fault_in_plain_words():
    (line, _) = run(scaled(kafka(bootstrapServers="${HOSTS}")))[2].splitlines()
    assert line.endswith('[0] "${HOSTS}": must be one HOST:PORT, with no scheme; render placeholders first')
    assert "consumerGroup: note: it seems to hold a placeholder" in run(scaled(kafka(consumerGroup="${GROUP}")))[2]


@pytest.mark.parametrize(("kind", "hinted"), [("couchdb", False), ("aws-dynamodb", False), ("rabitmq", True)])
def test_only_a_type_that_keda_lacks_gets_a_hint(kind, hinted):
    assert ("did you mean" in run(scaled({"type": kind}))[2]) is hinted


@pytest.mark.parametrize("beside", [(), (scaled(kafka()),)])
def test_a_kind_of_an_add_on_is_named_as_left_out(beside):
    code, _, report = run(manifest("HTTPScaledObject", {}, "http.keda.sh/v1alpha1"), *beside)
    assert (code, "HTTPScaledObject shop/app: kind: left out" in report) == (1, True)


def test_a_misspelt_field_of_a_job_is_reported():
    job = {"backofLimit": 1, "template": {"spec": {"containers": [{"name": "a"}]}}}
    report = run(manifest("ScaledJob", {"jobTargetRef": job, "triggers": [kafka()]}))[2]
    assert "jobTargetRef.backofLimit: not carried over: unknown field; did you mean backoffLimit?" in report


def test_a_file_that_cannot_be_read_is_named_and_hides_no_other(tmp_path):
    (tmp_path / "chart.yaml").write_text("name: {{ .Values.name }}\n")
    assert CliRunner().invoke(app, ["keda", str(tmp_path)]).exit_code == 2
    (tmp_path / "good.yaml").write_text(yaml.safe_dump(scaled(kafka())))
    result = CliRunner().invoke(app, ["keda", str(tmp_path)])
    assert (result.exit_code, "kind: Autoscaler" in result.stdout, "chart.yaml:1" in result.stderr) == (1, True, True)
