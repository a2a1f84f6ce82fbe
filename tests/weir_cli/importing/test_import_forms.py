"""Logins, pauses, fallbacks, and the odd forms that KEDA and the HPA take."""

import json

import pytest

from tests.weir_cli.importing.test_import import kafka, login, manifest, run, scaled, workload

AUTH = "TriggerAuthentication"


def prometheus(auth=None, **metadata):
    given = {"serverAddress": "https://prom", "query": "up", "threshold": "1"} | metadata
    return kafka(auth) | {"type": "prometheus", "metadata": given}


def held(key, name="s"):
    return {"secretKeyRef": {"name": name, "key": key}}


def hpa(metric, **spec):
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "app"}, "maxReplicas": 9, "metrics": [metric]} | spec
    return run(manifest("HorizontalPodAutoscaler", spec, "autoscaling/v2beta2"), command="hpa")


def test_prometheus_parameters_come_along_and_an_unknown_one_is_a_secret():
    trigger = prometheus(namespace="shop", queryParameters="storeMatch[]=up, timeout=5s, token=hunter2")
    code, (connection, _), report = run(scaled(trigger))
    assert connection["spec"]["prometheus"]["queryParameters"] == [
        {"name": "namespace", "value": "shop"},
        {"name": "storeMatch[]", "value": "up"},
        {"name": "token", **held("parameter-token", "app-prometheus-login")},
    ]
    assert (code, "timeout is Weir's to set" in report, "hunter2" in report) == (1, True, False)


def test_old_keys_and_a_header_that_weir_sets_need_no_action():
    trigger = prometheus(metricName="rps", cortexOrgID="shop", customHeaders="Content-Type=application/json")
    code, (connection, _), report = run(scaled(trigger))
    assert (code, report.count("note: dropped")) == (0, 2)
    assert connection["spec"]["prometheus"]["headers"] == [{"name": "X-Scope-OrgID", "value": "shop"}]


def test_oauth_for_prometheus():
    client = {
        "clientId": "id",
        "clientSecret": {"valueFrom": held("k")},
        "tokenUrl": "https://idp.example.com/t",
        "scopes": ["a"],
    }
    code, (connection, _), _ = run(scaled(prometheus(AUTH, authModes="oauth")), login(oauth2=client))
    expected = {
        "tokenUrl": "https://idp.example.com/t",
        "clientId": {"value": "id"},
        "clientSecret": held("k"),
        "scopes": ["a"],
    }
    assert (code, connection["spec"]["prometheus"]["oauth"]) == (0, expected)


def test_oauth_for_kafka():
    settings = {"oauthTokenEndpointUri": "https://idp.example.com/t", "scopes": "a, b", "oauthExtensions": "pool=p"}
    flags = [f"--assume=s/{key}={value}" for key, value in settings.items()]
    documents = scaled(kafka(AUTH, sasl="oauthbearer")), login("username", "password", *settings)
    code, (connection, _), _ = run(*documents, flags=flags)
    client = {"tokenUrl": "https://idp.example.com/t", "clientId": held("username"), "clientSecret": held("password")}
    oauth = client | {"scopes": ["a", "b"], "extensions": {"pool": "p"}}
    assert (code, connection["spec"]["kafka"]["sasl"]) == (0, {"mechanism": "OAUTHBEARER", "oauth": oauth})


def test_kerberos_takes_a_cluster_connection_and_names_what_to_mount():
    code, (connection, _), report = run(scaled(kafka(AUTH, sasl="gssapi")), login("username", "keytab", "realm"))
    assert (code, connection["kind"], report.count("mount a keytab")) == (1, "ClusterConnection", 3)
    assert connection["spec"]["kafka"]["sasl"] == {"mechanism": "GSSAPI", "kerberos": {"serviceName": "kafka"}}


def test_static_aws_keys_come_from_an_authentication_or_from_variables():
    keys = ("awsAccessKeyID", "awsSecretAccessKey")
    variables = workload(env=[{"name": key, "valueFrom": held(key)} for key in keys])
    for trigger in prometheus(AUTH), prometheus(**{f"{key}FromEnv": key for key in keys}):
        trigger["metadata"]["awsRegion"] = "eu-west-1"
        code, (connection, _), _ = run(scaled(trigger), login(*keys), variables)
        expected = {"region": "eu-west-1", "accessKeyId": held(keys[0]), "secretAccessKey": held(keys[1])}
        assert (code, connection["kind"], connection["spec"]["prometheus"]["aws"]) == (0, "Connection", expected)


def test_the_provider_aws_ignores_the_triggers_identity_owner():
    trigger = prometheus(AUTH, awsRegion="eu-west-1", identityOwner="keda")
    code, (connection, _), _ = run(scaled(trigger), login(podIdentity={"provider": "aws"}))
    assert (code, connection["spec"]["prometheus"]["aws"]) == (0, {"region": "eu-west-1"})


@pytest.mark.parametrize(
    ("pause", "least", "way", "status"), [("in", 0, "scaleDown", 0), ("out", 1, "scaleUp", 0), ("out", 0, "scaleUp", 1)]
)
def test_a_one_way_pause_disables_that_way(pause, least, way, status):
    meta = {"annotations": {f"autoscaling.keda.sh/paused-scale-{pause}": "true"}}
    code, (_, found), _ = run(scaled(kafka(), minReplicaCount=least, meta=meta))
    assert (code, found["spec"]["behavior"]) == (status, {way: {"selectPolicy": "Disabled"}})


@pytest.mark.parametrize(
    ("behavior", "replicas", "status"),
    [
        (None, 6, 0),
        ("static", 6, 0),
        ("currentReplicas", 1, 0),
        ("currentReplicasIfHigher", 6, 0),
        ("currentReplicasIfLower", 1, 1),
        ("scalingModifiers", 6, 1),
    ],
)
def test_each_fallback_becomes_a_floor(behavior, replicas, status):
    code, (_, found), _ = run(scaled(kafka(), fallback={"failureThreshold": 3, "replicas": 6, "behavior": behavior}))
    assert (code, found["spec"]["fallback"]) == (status, {"replicas": replicas, "after": "40s"})


def test_a_tools_copy_of_the_object_is_not_printed_and_an_owner_is_named():
    copies = dict.fromkeys(("kapp.k14s.io/original", "banzaicloud.com/last-applied"), '{"password":"hunter2"}')
    code, printed, report = run(scaled(kafka(), meta={"annotations": copies, "ownerReferences": [{"kind": "App"}]}))
    assert (code, len(printed), "hunter2" in json.dumps(printed) + report) == (1, 2, False)
    assert "metadata.ownerReferences[0]: not carried over" in report


@pytest.mark.parametrize(
    ("kind", "source", "written", "field", "meant"),
    [
        ("Pods", {"metric": {"name": "m"}}, "Value", "averageValue", "AverageValue"),
        ("External", {"metric": {"name": "m"}}, "AverageValue", "value", "Value"),
        ("Resource", {"name": "cpu"}, "AverageValue", "averageUtilization", "Utilization"),
    ],
)
def test_a_targets_field_beats_its_type(kind, source, written, field, meant):
    code, (found,), _ = hpa({"type": kind, kind.lower(): source | {"target": {"type": written, field: 5}}})
    assert (code, found["spec"]["metrics"][0][kind.lower()]["target"]) == (0, {"type": meant, field: 5})


def test_v2beta2_with_the_core_group_spelt_oddly_or_not_at_all():
    pod, behavior = {"kind": "Pod", "name": "p"}, {"scaleUp": {"selectPolicy": "Min"}}
    source = {"metric": {"name": "m"}, "target": {"type": "Value", "value": 3}}
    metric = {"type": "Object", "object": source | {"describedObject": pod | {"apiVersion": "/v1"}}}
    code, (found,), _ = hpa(metric, behavior=behavior, scaleTargetRef={"kind": "ReplicationController", "name": "a"})
    spec = found["spec"]
    assert (code, spec["behavior"], spec["scaleTargetRef"]["apiVersion"]) == (0, behavior, "v1")
    assert spec["metrics"][0]["object"] == source | {"describedObject": pod | {"apiVersion": "v1"}}
