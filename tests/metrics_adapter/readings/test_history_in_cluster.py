"""A signal's history from the real Prometheus, who may read it, and `weir forecast` on top of it."""

import json
import math
import time
from urllib.parse import urlencode

import pytest

from tests.support.cluster import WebClient
from tests.support.commands import run
from tests.support.team import READINGS, Team, promql
from tests.support.waiting import eventually
from weir_core.duration import parse_time
from weir_core.forecasts import parse

pytestmark = pytest.mark.servers("sandbox")

START = 1_700_000_040
DAILY = "500 + 300 * sin(vector(time()) * 2 * pi() / 86400)"
JITTER = "20 * sin(vector(time() % 9973) ^ 2)"
NEVER = "0 0 29 2 *"


def route(team, name="app", **parameters):
    return f"{READINGS}/namespaces/{team.namespace}/readings/{name}/history?{urlencode(parameters)}"


def points(team, **parameters):
    response = team.cluster.raw(route(team, **parameters))
    assert response.ok, response.text
    return [(parse_time(point["time"]), point["value"]) for point in response.json()["points"]]


def allow(cluster, namespace, account, resource):
    rbac = "rbac.authorization.k8s.io"
    start = {"apiVersion": f"{rbac}/v1", "metadata": {"name": account}}
    rules = [{"apiGroups": ["metrics.weir.dev"], "resources": [resource], "resourceNames": ["app"], "verbs": ["get"]}]
    cluster.apply(start | {"kind": "Role", "rules": rules}, namespace)
    subjects = [{"kind": "ServiceAccount", "name": account, "namespace": namespace}]
    role = {"apiGroup": rbac, "kind": "Role", "name": account}
    cluster.apply(start | {"kind": "RoleBinding", "roleRef": role, "subjects": subjects}, namespace)


def test_a_prometheus_signal_reaches_back_before_weir_and_its_gaps_stay(team):
    team.autoscale(promql("vector(time() % 300) > 0"), promql(7, name="seven"))
    team.serves("app.seven", 7)

    times = range(START, START + 12_000 * 60 + 1, 60)
    found = points(team, signal="load", start=START * 1000, end=times[-1], step="1m")
    assert found == [(at, at % 300) for at in times if at % 300]
    assert [value for _, value in points(team, signal="seven")] == [7] * 241

    for path, code, message in (
        (route(team), 400, "it has load, seven"),
        (route(team, signal='load"}'), 404, "has no signal named"),
        (route(team, "none"), 404, "there is no Autoscaler"),
        (route(team, signal="load", start="soon"), 400, "start: 'soon' is not a time"),
        (route(team, signal="load", series="rate"), 400, "series: give value or arrivalRate"),
        (route(team, signal="load", series="arrivalRate"), 400, "only a Kafka signal"),
    ):
        response = team.cluster.raw(path)
        assert (response.status, message in response.json()["message"]) == (code, True), response.text
    team.cut_prometheus()
    refusal = eventually(lambda: team.cluster.raw(route(team, signal="load")).json().get("message"))
    assert "is unknown (Unreachable)" in refusal


def test_a_kafka_signal_has_what_prometheus_scraped_of_it_and_of_no_namesake(team, cluster, kafka, make_namespace):
    other, began = Team(cluster, kafka, make_namespace()), time.time()
    for each, lag in ((team, 70), (other, 900)):
        each.autoscale(each.backlog(lag, partitions=1).signal())

    for each, lag in ((other, 900), (team, 70)):
        found = eventually(lambda each=each: points(each, start="now-5m", step=1))
        assert {value for _, value in found} == {lag}
        assert found[0][0] >= began
    rates = eventually(lambda: points(team, series="arrivalRate", start="now-5m", step=1))
    assert {value for _, value in rates} == {0}


def test_history_needs_its_own_permission_in_its_own_namespace(sandbox, cluster, team, kafka, make_namespace):
    other = Team(cluster, kafka, make_namespace())
    for each in (team, other):
        each.autoscale(promql(42))
        each.serves("app.load", 42)

    def ways(account, resource):
        proxied = cluster.as_service_account(account, team.namespace)
        allow(cluster, team.namespace, account, resource)
        direct = WebClient(sandbox.env["adapter"], sandbox.env["ca"], cluster.token(account, team.namespace))
        return lambda path: {proxied.raw(path).status, direct.get(path).status}

    historian, reader = ways("historian", "readings/history"), ways("reader", "readings")
    reading = f"{READINGS}/namespaces/{team.namespace}/readings/app"
    eventually(lambda: historian(route(team)) == reader(reading) == {200})
    assert historian(route(other)) == historian(route(team, "another")) == historian(reading) == {403}
    assert reader(route(team)) == {403}
    assert WebClient(sandbox.env["adapter"], sandbox.env["ca"]).get(route(team)).status == 401


def test_a_shared_prometheus_gives_no_history_to_a_namespace_that_it_does_not_allow(team):
    team.autoscale(promql(1, connectionRef={"kind": "ClusterConnection", "name": "history"}))
    team.refuses("app.load", "ConnectionNotAllowed")
    response = team.cluster.raw(route(team))
    assert (response.status, "ConnectionNotAllowed" in response.text) == (403, True)


def forecast(sandbox, team, *more, code=0):
    command = ("weir", "forecast", "--namespace", team.namespace, "--autoscaler", "app", *more)
    return run(sandbox, *command, code=code, KUBECONFIG=sandbox.env["kubeconfig"])


def stored(team):
    return parse(team.get("ConfigMap", "app.load.forecast")["data"]["forecast.json"])


def test_a_published_forecast_scales_ahead_of_the_load(sandbox, team):
    """A day's wave that is now rising through 500, and reaches 800 within the lead."""
    began = int(time.time())
    query = f"{DAILY.replace('time()', f'time() - {began}')} + {JITTER}"
    team.deploy()
    team.autoscale(promql(query, 210, forecast={"schedule": NEVER, "lead": "6h", "horizon": "8h"}))
    team.shows("ForecastScheduled", "CronJobInPlace")
    team.reaches(3)

    assert "daily and weekly" in forecast(sandbox, team, "--signal", "load")
    found = stored(team)
    truth = [500 + 300 * math.sin((at - began) * 2 * math.pi / 86400) for at in found.times]
    assert list(found.values)[:-1] == pytest.approx(list(map(max, truth, truth[1:])), abs=25)
    assert (len(truth), found.times[0] <= time.time() < found.expires) == (97, True)
    team.reaches(4)
    assert team.cluster.raw(route(team)).json()["signal"] == "load"


def test_a_forecast_that_loses_its_backtest_replaces_the_last_one_with_the_reason(sandbox, team):
    team.deploy()
    team.autoscale(promql(DAILY, forecast={"schedule": NEVER, "step": "1h"}))
    team.shows("ForecastScheduled", "CronJobInPlace")
    last = json.dumps({"version": 1, "expires": 4e9, "series": [[0, 1]]})
    team.patch("ConfigMap", {"data": {"forecast.json": last}}, "app.load.forecast")

    assert json.loads(forecast(sandbox, team, "--dry-run", "-o", "json"))["passed"] is False
    assert stored(team) == parse(last)
    assert "No forecast (NoBetterThanNaive)" in forecast(sandbox, team)
    assert stored(team).reason == "NoBetterThanNaive"
    assert "--signal must name a signal" in forecast(sandbox, team, "--signal", "other", code=1)
