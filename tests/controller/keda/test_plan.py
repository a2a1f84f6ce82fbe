"""What stands for KEDA's objects, what their status says, and when KEDA counts as gone."""

import base64
import json

import pytest

from controller.keda.objects import KINDS, LOST, Owned, Source
from controller.keda.operator import Sighting, next_sighting
from controller.keda.plan import desired_scaler, translate
from controller.keda.references import Lookups
from controller.keda.status import condition, status_changes
from controller.settings import ControllerSettings
from tests.controller.keda.manifests import authentication, prometheus, scaled, scaled_job, trigger
from weir_core.duration import format_time
from weir_core.keda.inventory import Wanted
from weir_core.kube.secrets import texts_of
from weir_core.resources.connection import ClusterConnectionSpec

CANARY = "canary-1234"
URL = "http://prometheus.monitoring.svc:9090"
TA, CTA = "TriggerAuthentication", "ClusterTriggerAuthentication"
CRON = {"timezone": "UTC", "start": "0 7 * * *", "end": "0 9 * * *", "desiredReplicas": "2"}


def source(document, status=None):
    place = {} if document["kind"] == CTA else {"namespace": "shop"}
    metadata = {"uid": "u1", "generation": 4, "creationTimestamp": format_time(0)} | document["metadata"] | place
    return Source.read(KINDS[document["kind"]], document | {"metadata": metadata, "status": status})


def secret(namespace="shop", name="login", **data):
    encoded = {key: base64.b64encode(text.encode()).decode() for key, text in data.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": namespace}, "data": encoded}


def workload(**container):
    named = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "app", "namespace": "shop"}}
    return named | {"spec": {"template": {"spec": {"containers": [container]}}}}


def run(document, *others, trusted=()):
    kedas = {(each["kind"], each["metadata"]["name"]): source(each) for each in others if each["kind"] in KINDS}
    known = {
        Wanted(each["apiVersion"], each["kind"], each["metadata"]["namespace"], each["metadata"]["name"]): each
        for each in others
        if each["kind"] not in KINDS
    }
    lookups = Lookups(known, lambda wanted: kedas.get((wanted.kind, wanted.name)))
    settings = ControllerSettings(weir_namespace="weir", keda_trusted_namespaces=list(trusted))
    return translate(source(document), lookups, settings)


def kafka(auth=None, **metadata):
    return trigger("kafka", auth, bootstrapServers="broker.shop:9092", consumerGroup="g", **metadata)


def postgresql():
    return trigger("postgresql", connectionFromEnv="DB", query="SELECT 1", targetQueryValue="1")


def from_secret(name, key):
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": "login", "key": key}}}


DSN = f"postgresql://u:{CANARY}@db.shop/x"


@pytest.mark.parametrize(
    ("given", "others", "kept"),
    [
        (postgresql(), [workload(env=[{"name": "DB", "value": DSN}])], DSN),
        (postgresql(), [workload(env=[from_secret("DB", "dsn")]), secret(dsn=f"{DSN}\n")], DSN),
        (
            postgresql(),
            [
                workload(envFrom=[{"secretRef": {"name": "login"}}, {"secretRef": {"name": "x", "optional": True}}]),
                secret(DB=DSN),
            ],
            DSN,
        ),
        (
            postgresql(),
            [
                workload(env=[from_secret("P", "p"), {"name": "DB", "value": DSN.replace(CANARY, "$(P)")}]),
                secret(p=CANARY),
            ],
            DSN,
        ),
        (prometheus(f"http://u:{CANARY}%21@p.shop", 1), [], f"{CANARY}!"),
        (prometheus(URL, 1, customHeaders=f"X-Key={CANARY}"), [], CANARY),
        (prometheus(URL, 1, queryParameters=f"key={CANARY}"), [], CANARY),
        (trigger("metrics-api", url=f"http://a.shop/x?token={CANARY}", valueLocation="n", targetValue="1"), [], CANARY),
        (
            trigger("rabbitmq", host=f"amqp://u:{CANARY}@mq.shop/", queueName="q", mode="QueueLength", value="1"),
            [],
            CANARY,
        ),
    ],
)
def test_a_credential_goes_into_the_secret_and_nowhere_else(given, others, kept):
    translation = run(scaled(given), *others)

    (login,) = translation.logins
    assert translation.fault == ""
    assert list(texts_of(login.secret).values()) == [kept]
    assert CANARY not in json.dumps([translation.scaler, login.connection, login.secret["metadata"], translation.notes])


def test_settings_in_a_secret_are_read_and_only_the_named_keys_are_copied():
    held = secret(sasl="scram_sha512\n", tls="enable", username="u", password=CANARY, other="x")

    translation = run(scaled(kafka(TA)), authentication("sasl", "tls", "username", "password", "ca"), held)

    (login,) = translation.logins
    system = login.connection["spec"]["kafka"]
    assert (translation.fault, system["sasl"]["mechanism"], system["tls"]) == ("", "SCRAM-SHA-512", {})
    assert sorted(texts_of(login.secret).values()) == [CANARY, "u"]


def test_a_new_password_changes_only_the_secret():
    def with_password(text):
        return run(
            scaled(prometheus(URL, 1, TA, authModes="bearer")), authentication("bearerToken"), secret(bearerToken=text)
        )

    old, new = with_password("a"), with_password("b")

    assert (old.scaler, old.logins[0].connection) == (new.scaler, new.logins[0].connection)
    assert old.logins[0].secret["data"] != new.logins[0].secret["data"]


def test_a_clusters_credential_stays_out_of_the_namespace_and_widens_no_reach():
    given = trigger(
        "metrics-api", CTA, url="http://a.other.svc/x", valueLocation="n", targetValue="1", authMode="bearer"
    )

    (login,) = run(
        scaled(given), authentication("token", kind=CTA), secret("keda", token=CANARY), secret(token="own")
    ).logins

    assert (login.secret["metadata"]["namespace"], list(texts_of(login.secret).values())) == ("weir", [CANARY])
    assert login.connection["metadata"]["labels"]["weir.dev/confined-to"] == "shop"
    (grant,) = ClusterConnectionSpec.parse(login.connection["spec"]).allow
    assert str(grant.namespace_selector.compile()) in (
        "kubernetes.io/metadata.name=shop",
        "kubernetes.io/metadata.name in (shop)",
    )


@pytest.mark.parametrize(
    ("trusted", "kind"),
    [([], "Connection"), (["other"], "Connection"), (["shop"], "ClusterConnection"), (["*"], "ClusterConnection")],
)
def test_only_a_trusted_namespace_reaches_another_ones_service(trusted, kind):
    (login,) = run(scaled(trigger("external", scalerAddress="scaler.keda.svc:9090")), trusted=trusted).logins

    assert login.connection["kind"] == kind
    assert "weir.dev/confined-to" not in login.connection["metadata"]["labels"]


@pytest.mark.parametrize("kind", [TA, CTA])
def test_only_a_trusted_namespace_logs_in_as_the_adapter(kind):
    queue = trigger(
        "aws-sqs-queue", kind, queueURL="https://sqs.eu-west-1.amazonaws.com/123456789012/q", awsRegion="eu-west-1"
    )
    objects = scaled(queue), authentication(kind=kind, podIdentity={"provider": "aws"})

    refused, allowed = run(*objects), run(*objects, trusted=["shop"])

    assert (refused.scaler, refused.logins) == (None, [])
    assert refused.fault.startswith("spec.triggers[0].authenticationRef: it logs in as Weir's adapter")
    assert (allowed.fault, allowed.logins[0].connection["kind"]) == ("", "ClusterConnection")


@pytest.mark.parametrize(
    ("objects", "runs", "fault"),
    [
        ([scaled(kafka(lagTreshold="5"))], True, "spec.triggers[0].metadata.lagTreshold: "),
        ([scaled(kafka(lagThreshold="many"))], False, "spec.triggers[0].metadata.lagThreshold: must be a number"),
        ([scaled(kafka(TA))], False, "spec.triggers[0].authenticationRef: TriggerAuthentication app does not exist"),
        (
            [scaled(kafka(TA)), authentication("sasl")],
            False,
            "TriggerAuthentication shop/app, spec.secretTargetRef[0]: Secret login does not exist",
        ),
        (
            [scaled(kafka(TA)), authentication("sasl"), secret(sasl=CANARY)],
            False,
            "TriggerAuthentication shop/app, spec.secretTargetRef[0]: must be one of",
        ),
        (
            [scaled(postgresql())],
            False,
            "spec.triggers[0].metadata.connectionFromEnv: it is a variable of Deployment app",
        ),
        ([scaled(triggers="none")], False, "spec.triggers: must be a list"),
        ([scaled(*[kafka()] * 129)], False, "spec.triggers: must have at most 128"),
    ],
)
def test_what_is_not_carried_over_is_named(objects, runs, fault):
    translation = run(*objects)

    ready = condition(status_changes(source(objects[0]), None, translation.fault, 0), "Ready")
    assert (translation.scaler is not None, ready["status"]) == (runs, "False")
    assert ready["message"].startswith(fault)
    assert CANARY not in ready["message"]


@pytest.mark.parametrize(
    ("triggers", "delay", "targets", "fault"),
    [
        ([kafka()], "60s", [{"maxDelay": "60s"}], ""),
        ([kafka(), prometheus(URL, 1)], "60s", [{"maxDelay": "60s"}, {"averageValue": 1}], ""),
        (
            [trigger("kubernetes-workload", podSelector="a=b", value="2")],
            "60s",
            [{"averageValue": 2}],
            "keeps its threshold: signal.target.maxDelay",
        ),
        ([trigger("cron", **CRON)], "60s", [], "no trigger has a threshold"),
        ([kafka()], "soon", [], "weir.dev/max-delay: target.maxDelay"),
    ],
)
def test_the_annotation_sets_an_objective_where_the_model_takes_one(triggers, delay, targets, fault):
    translation = run(scaled(*triggers, meta={"annotations": {"weir.dev/max-delay": delay}}))

    signals = translation.scaler["spec"].get("signals", []) if translation.scaler else []
    assert [signal["target"] for signal in signals] == targets
    assert fault in translation.fault
    assert bool(translation.fault) == bool(fault)


@pytest.mark.parametrize("kind", [scaled, scaled_job])
def test_a_queue_that_shows_only_its_depth_follows_the_annotation_once_a_throughput_is_given(kind):
    def translated(**notes):
        annotations = {f"weir.dev/{key.replace('_', '-')}": value for key, value in notes.items()}
        document = kind(trigger("redis", address="redis:6379", listName="jobs"))
        return run(document | {"metadata": document["metadata"] | {"annotations": annotations}})

    assert "weir.dev/replica-throughput" in translated(max_delay="2m").fault
    assert "weir.dev/concurrency" in translated(max_delay="2m", concurrency="0").fault
    given = translated(max_delay="2m", replica_throughput="2.5", concurrency="4")
    assert (given.fault, given.scaler["metadata"].get("annotations", {}).get("weir.dev/concurrency")) == ("", None)
    assert given.scaler["spec"]["signals"][0]["target"] == {
        "maxDelay": "2m",
        "replicaThroughput": "2.5",
        "concurrency": 4,
    }


def test_cron_is_a_signal_in_a_scaled_job_and_in_a_formula_of_its_own():
    window = {"start": "0 7 * * *", "end": "0 9 * * *", "timeZone": "UTC", "value": 2}
    modifiers = {"scalingModifiers": {"formula": "day * 2", "target": "1"}}

    for document in (
        scaled_job(trigger("cron", **CRON)),
        scaled(trigger("cron", **CRON) | {"name": "day"}, advanced=modifiers),
    ):
        translation = run(document)
        assert (translation.fault, [signal["cron"] for signal in translation.scaler["spec"]["signals"]]) == (
            "",
            [window],
        )


def test_jobs_are_marked_so_that_a_returning_keda_counts_and_keeps_them():
    metadata = run(scaled_job(kafka())).scaler["spec"]["jobTemplate"]["metadata"]

    assert metadata == {
        "labels": {"scaledjob.keda.sh/name": "app"},
        "annotations": {"scaledjob.keda.sh/generation": "4"},
    }


def owned(document, replicas=1, timers=None, **conditions):
    scaler = desired_scaler(source(document), run(document), None, preview=False)
    listed = [
        {"type": kind, "status": status, "reason": reason, "message": "why", "observedGeneration": 1}
        for kind, (status, reason) in conditions.items()
    ]
    status = {"conditions": listed, "replicas": replicas, "timers": timers}
    return Owned.read(scaler | {"metadata": scaler["metadata"] | {"uid": "u2", "generation": 1}, "status": status})


def test_the_last_good_scaler_obeys_a_pause_and_a_hand_back():
    good = owned(scaled(kafka()))
    broken = scaled(kafka(lagThreshold="x"), meta={"annotations": {"autoscaling.keda.sh/paused-replicas": "2"}})

    kept = desired_scaler(source(broken), run(broken), good, preview=True)

    assert kept["spec"] == good.spec | {"mode": "Preview"}
    assert kept["metadata"]["annotations"]["weir.dev/paused-replicas"] == "2"
    assert "lagThreshold" in kept["metadata"]["annotations"][LOST]


@pytest.mark.parametrize(
    ("strategy", "generation", "version"), [("immediate", 4, None), ("immediate", 5, "2"), ("gradual", 4, "2")]
)
def test_a_new_label_alone_deletes_no_running_job(strategy, generation, version):
    old = scaled_job(kafka(), rollout={"strategy": strategy})
    new = source(old | {"metadata": {"name": "app", "labels": {"version": "2"}, "generation": generation}})

    translation = translate(new, Lookups({}, lambda _: None), ControllerSettings())
    template = desired_scaler(new, translation, owned(old), preview=False)["spec"]["jobTemplate"]

    assert template["metadata"]["labels"].get("version") == version
    assert (template == owned(old).spec["jobTemplate"]) == (version is None)


@pytest.mark.parametrize(("replicas", "held"), [(0, True), (2, False)])
def test_a_workload_at_zero_is_not_woken_while_scaling_out_is_paused(replicas, held):
    paused = scaled(kafka(), meta={"annotations": {"autoscaling.keda.sh/paused-scale-out": "true"}})

    scaler = desired_scaler(source(paused), run(paused), owned(scaled(kafka()), replicas), preview=False)

    assert ("weir.dev/paused" in scaler["metadata"]["annotations"]) == held
    assert (run(paused).fault, scaler["spec"]["behavior"]["scaleUp"]["selectPolicy"]) == ("", "Disabled")


READY, FAILING = ("True", "HPAInPlace"), ("False", "Unreachable")


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"Ready": READY, "Active": ("True", "SignalAwake")}, "ScaledObjectReady ScalerActive NoFallbackFound"),
        ({"Ready": READY, "Active": ("False", "Quiet")}, "ScaledObjectReady ScalerCooldown NoFallbackFound"),
        ({"Ready": READY, "Active": ("False", "Idle")}, "ScaledObjectReady ScalerNotActive NoFallbackFound"),
        ({"Ready": ("False", "TargetNotFound")}, "ScaledObjectCheckFailed UnknownState NoFallbackFound"),
        ({"Ready": READY, "SignalsHealthy": FAILING}, "TriggerError UnknownState NoFallbackFound"),
        (
            {"Ready": READY, "SignalsHealthy": FAILING, "Active": ("True", "SignalAwake")},
            "PartialTriggerError ScalerActive NoFallbackFound",
        ),
        (
            {"Ready": READY, "SignalsHealthy": FAILING, "Active": ("True", "Fallback"), "timers": {"fallback": True}},
            "ScaledObjectReady ScalerActive FallbackExists",
        ),
    ],
)
def test_the_status_has_kedas_reasons_and_is_written_once(state, expected):
    document = scaled(kafka(), fallback={"failureThreshold": 1, "replicas": 3})
    scaler = owned(document, **state)

    changes = status_changes(source(document, {"health": {"s0": {}}}), scaler, "", 0)

    assert " ".join(each["reason"] for each in changes["conditions"]) == f"{expected} ScaledObjectUnpaused"
    assert (changes["health"], changes["triggersTypes"], changes["scaleTargetKind"]) == (
        None,
        "kafka",
        "apps/v1.Deployment",
    )
    assert status_changes(source(document, changes), scaler, "", 99) == {}


def lease(second, holder="keda"):
    return {"holderIdentity": holder, "leaseDurationSeconds": 15, "renewTime": format_time(second)}


@pytest.mark.parametrize(
    ("looks", "states"),
    [
        ([(0, {})], "Stopped"),
        ([(1000, lease(0))], "Stopped"),
        ([(0, lease(0)), (2, lease(2)), (61, lease(2)), (62, lease(2))], "Unknown Running Running Stopped"),
        ([(30, lease(0)), (89, lease(0)), (90, lease(0))], "Unknown Unknown Stopped"),
        ([(0, {}), (2, lease(-5000)), (4, {}), (62, {})], "Stopped Running Running Stopped"),
        ([(0, {}), (2, lease(2, holder=""))], "Stopped Stopped"),
    ],
    ids=["none", "long gone", "it stops", "it had just stopped", "a wrong clock, then deleted", "not held"],
)
def test_keda_is_gone_only_after_four_durations_of_its_lease(looks, states):
    sighting, seen = Sighting(), []
    for now, spec in looks:
        sighting = next_sighting(sighting, spec, now, now)
        seen.append(sighting.state)

    assert " ".join(seen) == states
