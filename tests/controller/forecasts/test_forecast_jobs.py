"""Forecasts in a cluster: the controller's CronJob and its rights, and the floor that a ConfigMap sets."""

import json
import time

import pytest

from controller.forecasts.objects import Held
from controller.forecasts.plan import job_objects
from controller.settings import ControllerSettings
from tests.support.cluster import ApiError, Cluster
from tests.support.commands import run
from tests.support.team import READINGS, promql
from tests.support.waiting import consistently, eventually
from weir_cli.charts import chart_directory
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

pytestmark = pytest.mark.servers("sandbox")

CONDITION = "ForecastScheduled"
OUTPUT = "app.load.forecast"
KINDS = ("ConfigMap", "ServiceAccount", "Role", "RoleBinding", "CronJob")
NEVER = "0 0 29 2 *"


def made(team, kind):
    return team.cluster.items(kind, team.namespace, labels="weir.dev/forecast-job")


def scheduled(team, query=100):
    """Returns the CronJob."""
    team.autoscale(promql(query, forecast={"schedule": NEVER}))
    team.shows(CONDITION, "CronJobInPlace")
    [cron_job] = made(team, "CronJob")
    return cron_job


def config_map(name, text):
    metadata = {"name": name, "labels": {"weir.dev/forecast": "true"}}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"forecast.json": text}}


def series(*points, expires=3600):
    """Times are seconds from now."""
    now = time.time()
    return json.dumps({"version": 1, "expires": now + expires, "series": [[now + at, value] for at, value in points]})


def publish(team, text):
    team.cluster.apply(config_map(OUTPUT, text), team.namespace)


def explains(team, reason):
    eventually(lambda: reason in json.dumps(team.reading()))


def test_the_cron_jobs_command_can_publish_with_its_own_rights_and_do_nothing_else(team, cluster, sandbox):
    namespace = team.namespace
    restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
    cluster.patch("Namespace", namespace, None, {"metadata": {"labels": restricted}})
    cluster.create(config_map("app.other.forecast", "{}"), namespace)
    team.deploy()
    team.autoscale(promql(1), name="other")
    wave = "500 + 300 * sin(vector(time() * 2 * pi() / 86400)) + (time() - 1.7e9) / 1e5"
    cron_job = scheduled(team, wave)
    pod = cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    assert container["command"] == f"weir forecast --namespace {namespace} --autoscaler app --signal load".split()
    assert cron_job["spec"]["concurrencyPolicy"] == "Forbid"
    eventually(lambda: made(team, "Pod"))  # the first run, let in at the restricted level

    token = cluster.token(pod["serviceAccountName"], namespace)
    job, kubeconfig = Cluster(sandbox, token), sandbox.control_plane.write_kubeconfig(f"job-{namespace}", token)
    team.shows("SignalsHealthy", "AllKnown")
    run(sandbox, *container["command"], KUBECONFIG=str(kubeconfig))
    assert json.loads(team.get("ConfigMap", OUTPUT)["data"]["forecast.json"])["series"]

    for path in (
        cluster.path("ConfigMap", None, namespace),
        cluster.path("ConfigMap", "app.other.forecast", namespace),
        cluster.path("Secret", None, namespace),
        cluster.path("Autoscaler", "other", namespace),
        f"{READINGS}/namespaces/{namespace}/readings/other/history",
    ):
        assert job.raw(path).status == 403, path
    for method, kind, name in (
        ("PATCH", "ConfigMap", "app.other.forecast"),
        ("PATCH", "Autoscaler", "app"),
        ("DELETE", "ConfigMap", OUTPUT),
    ):
        with pytest.raises(ApiError, match="403"):
            job.call(method, cluster.path(kind, name, namespace), {}, "application/merge-patch+json")


def test_the_objects_are_left_alone_mended_and_removed(team, cluster):
    team.deploy()
    cron_job = scheduled(team)
    name, stored = cron_job["metadata"]["name"], Stored.read(AutoscalerSpec, team.get("Autoscaler"))
    rules = team.get("Role", name)["rules"]
    assert [(rule["resources"], rule["resourceNames"], rule["verbs"]) for rule in rules] == [
        (["autoscalers"], ["app"], ["get"]),
        (["readings/history"], ["app"], ["get"]),
        (["configmaps"], [OUTPUT], ["get", "patch", "update"]),
    ]
    # The server keeps just what was asked for, so that a controller which has restarted writes nothing either.
    for kind, desired in zip(KINDS, job_objects(stored, stored.spec.signals[0], ControllerSettings()), strict=True):
        [kept] = map(Held.read, made(team, kind))
        assert (kept.owner_uid, kept.content) == (stored.uid, Held.read(desired).content), kind

    def writes():
        resources = {f"{kind.lower()}s" for kind in (*KINDS, "Job")}
        return [e for e in cluster.writes("controller", team.namespace) if e["objectRef"]["resource"] in resources]

    eventually(lambda: len(writes()) == 6)
    team.patch("ConfigMap", {"data": {"forecast.json": series((0, 1), (600, 1))}}, OUTPUT)
    team.autoscale(promql(100, 50, forecast={"schedule": NEVER, "lead": "1m"}), maxReplicas=9)
    team.shows(CONDITION, "CronJobInPlace")
    consistently(lambda: len(writes()) == 6, 3, interval=1)

    added = {"jobTemplate": {"spec": {"template": {"spec": {"hostNetwork": True}}}}}
    team.patch("CronJob", {"spec": added}, name)
    team.patch("Role", {"rules": [rules[0] | {"resourceNames": []}]}, name)
    team.patch("ConfigMap", {"metadata": {"labels": None}}, OUTPUT)
    team.delete("RoleBinding", name)
    team.delete("ServiceAccount", name)
    eventually(lambda: all(made(team, kind) for kind in KINDS))
    eventually(lambda: team.get("CronJob", name)["spec"] == cron_job["spec"])
    eventually(lambda: team.get("Role", name)["rules"] == rules)
    assert team.get("ConfigMap", OUTPUT)["data"]
    assert len(made(team, "Job")) == 1

    scheduled(team, query=200)
    eventually(lambda: "data" not in team.get("ConfigMap", OUTPUT) and len(made(team, "Job")) == 2)

    team.autoscale(promql(200))
    eventually(lambda: not any(made(team, kind) for kind in (*KINDS, "Job")))
    eventually(lambda: not cluster.condition("Autoscaler", "app", team.namespace, CONDITION))


def test_an_object_that_is_not_ours_is_left_alone_and_scaling_goes_on(team):
    publish(team, "mine")
    mine = team.get("ConfigMap", OUTPUT)
    team.deploy()
    team.autoscale(promql(450, forecast={}))

    assert f"ConfigMap {OUTPUT} is not this Autoscaler's" in team.shows(CONDITION, "ForecastNameTaken")["message"]
    eventually(lambda: ("Warning", "ForecastNameTaken") in [(e["type"], e["reason"]) for e in team.events()])
    team.reaches(5)
    assert team.get("ConfigMap", OUTPUT) == mine
    assert not any(made(team, kind) for kind in KINDS)

    team.delete("ConfigMap", OUTPUT)
    team.shows(CONDITION, "CronJobInPlace")
    team.delete("Autoscaler")
    eventually(lambda: not any(made(team, kind) for kind in KINDS))


def test_a_refused_cron_job_shows_and_scaling_goes_on(team, cluster):
    limit = {"hard": {"count/cronjobs.batch": "0"}}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none"}, "spec": limit}
    cluster.create(quota, team.namespace)
    team.patch("ResourceQuota", {"status": limit | {"used": limit["hard"]}}, "none", "status")
    team.deploy()
    team.autoscale(promql(450, forecast={}))

    assert "exceeded quota" in team.shows(CONDITION, "ForecastJobRefused")["message"]
    team.reaches(5)
    assert team.shows("Ready", "HPAInPlace")["status"] == "True"


def test_a_users_own_forecast_raises_the_count_lead_ahead_until_it_expires(team):
    team.deploy()
    publish(team, series((-60, 250), (900, 750), (1800, 0)))
    team.autoscale(promql(100, forecast={"ownJob": True, "lead": "10m"}))
    team.reaches(3)
    assert not any(made(team, kind) for kind in KINDS)

    # The rise comes within the lead in 6 s, and the forecast expires 10 s after that.
    due = time.time() + 6
    publish(team, series((-60, 250), (606, 750), (1800, 0), expires=16))
    team.reaches(8)
    assert time.time() >= due
    team.reaches(1)
    explains(team, "ForecastExpired")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "ForecastMissing"),
        ('{"version": 1, "expires": 4e9, "series": [[0, 900], [4e9, NaN]]}', "ForecastInvalid"),
        ('{"version": 1, "withheld": {"reason": "NoBetter", "message": "than last week"}}', "ForecastWithheld"),
    ],
    ids=["missing", "spoilt", "withheld"],
)
def test_without_a_sound_forecast_the_signal_alone_decides_and_may_scale_down(team, text, reason):
    team.deploy()
    publish(team, series((-60, 750), (1800, 0)))
    team.autoscale(promql(150, forecast={"ownJob": True}))
    team.reaches(8)

    if text:
        publish(team, text)
    else:
        team.delete("ConfigMap", OUTPUT)
    team.reaches(2)
    explains(team, reason)
    assert team.shows("SignalsHealthy", "AllKnown")["status"] == "True"


def test_the_chart_grants_the_wide_rights_only_when_asked(cluster):
    def rendered(*values):
        return cluster.helm("template", "weir", chart_directory(), "--set=crds.install=false", *values).stdout

    default, enabled = rendered(), rendered("--set=forecastJobs.enabled=true,forecastJobs.image.tag=7")

    for text in ("cronjobs", "rolebindings", "--enable-forecast-jobs=true", "--forecast-image=weir-forecast:7"):
        assert (text in default, text in enabled) == (False, True), text
