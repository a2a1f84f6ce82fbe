"""The flags, the choice of a step, the advice, and the way to a Prometheus inside the cluster."""

import csv
import io
import json
from collections import defaultdict
from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.support.stand_ins import serving
from weir_cli.main import app
from weir_cli.report.advice import judge
from weir_cli.report.command import period_of
from weir_cli.report.queries import Size, choose_period
from weir_cli.report.usage import State
from weir_cli.report.views import to_csv
from weir_core.kube.kinds import Key
from weir_core.kube.secrets import encoded

DAY = 86_400
NOW = 20_000 * DAY


def weir(*flags):
    return CliRunner().invoke(app, ["report", *flags], env={"COLUMNS": "300", "KUBERNETES_SERVICE_HOST": None})


@pytest.mark.parametrize(
    "flag",
    [
        *("--since=", "--since=7", "--since=0", "--since=500d", "--since=9999-01-01", "--until=noon", "--by=a b"),
        "--output=xml",
        *("--step=0", "--step=1500ms", "--match=cluster", '--match=a="b"', "--match=namespace=shop", "--header=a: b"),
    ],
)
def test_a_bad_flag_is_named(flag, tmp_path):
    result = weir(flag, "--kubeconfig", kubeconfig(tmp_path, 1))
    assert (result.exit_code, flag.partition("=")[0] in result.output) == (2, True)


def test_a_duration_counts_back_from_the_end_which_is_never_in_the_future():
    assert period_of("1w", "1d", NOW) == (NOW - 8 * DAY, NOW - DAY)
    assert period_of("2024-10-03T02:00+02:00", "2999-01-01", NOW) == (NOW - DAY, NOW)


@pytest.mark.parametrize(
    ("seconds", "size", "step"),
    [(300, (2, 5), 5), (7 * DAY, (200, 30), 60), (7 * DAY, (2, 120), 120), (30 * DAY, (10_000, 30), 900)],
)
def test_the_step_follows_the_scrape_interval_and_the_size(seconds, size, step):
    assert choose_period(NOW - seconds + 1, NOW + 1, Size(*size), None) == (NOW - seconds, NOW, step)


def advice(count, floor=1, ceiling=10, name="app", hours=24, rescales=0, **state):
    seconds = defaultdict(float, observed=hours * 3600, replicas=count * hours * 3600)
    state = {"healthy": True, "paused": False, "preview": False} | state
    found = judge(Key("shop", name), seconds, count, rescales, State(floor, ceiling, **state))
    return found and found.advice


def test_the_advice_is_for_what_holds_the_count():
    assert "raise maxReplicas" in advice(10)
    assert "minReplicas to 0" in advice(1)
    assert "widen" in advice(3, 3, 3)
    assert "nothing woke it" in advice(0, 0, 0)
    assert "steady" in advice(5)
    assert "paused" in advice(3, 3, 3, paused=True)
    assert "weir explain -n shop app" in advice(1, healthy=False)
    assert [advice(1, preview=True), advice(1, name="job:a"), advice(1, hours=6), advice(1, rescales=2)] == [None] * 4


def cell(name):
    sheet = to_csv({"by": "team", "start": "", "end": "", "total": {}, "groups": [{"name": name}]})
    _, (found, _, _) = csv.reader(io.StringIO(sheet))
    return found


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(min_size=1))
def test_any_name_is_one_cell_that_is_no_formula(name):
    assert cell(name).isprintable()
    assert cell(name)[0].isalpha() or cell(name)[0] == "'"


def test_a_name_does_not_become_a_number_or_a_date():
    assert list(map(cell, ["007", "1e5", "true", "mar-1", "marketing"])) == [
        "'007",
        "'1e5",
        "'true",
        "'mar-1",
        "marketing",
    ]


def kubeconfig(folder, port):
    config = {
        "current-context": "it",
        "clusters": [{"name": "it", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "contexts": [{"name": "it", "context": {"cluster": "it"}}],
    }
    (path := folder / "kubeconfig").write_text(json.dumps(config))
    return str(path)


EMPTY = {"status": "success", "data": {"resultType": "vector", "result": []}}


def in_cluster(folder, prometheus, more, flags=("--history-connection=main",)):
    """The output, with a stand-in for the API server. A real one proxies to no loopback address."""
    adapter = {"metadata": {"namespace": "weir"}, "spec": {"template": {"spec": {"containers": [{"args": flags}]}}}}
    metadata = {"name": "main", "uid": "1", "creationTimestamp": "2024-01-01T00:00:00Z"}
    found = {
        "/apis/apiregistration.k8s.io/v1/apiservices/v1alpha1.metrics.weir.dev": {
            "spec": {"service": {"namespace": "weir"}}
        },
        "/apis/apps/v1/namespaces/weir/deployments": {"metadata": {}, "items": [adapter]},
        "/apis/weir.dev/v1alpha1/clusterconnections/main": {"metadata": metadata, "spec": {"prometheus": prometheus}},
    }
    answers = {path: (200, document) for path, document in found.items()} | more
    with serving(lambda _, path, __: answers[urlsplit(path).path]) as port:
        return weir("--since=1h", "--kubeconfig", kubeconfig(folder, port)).output


@pytest.mark.parametrize(("status", "expected"), [(200, "NoData"), (403, "services/proxy")])
def test_a_service_is_asked_through_the_api_server(tmp_path, status, expected):
    proxy = {"/api/v1/namespaces/watch/services/http:prom:9090/proxy/p/api/v1/query": (status, EMPTY)}
    assert expected in in_cluster(tmp_path, {"url": "http://prom.watch.svc.cluster.local:9090/p/"}, proxy)


def test_the_connections_login_is_read_from_its_secret(tmp_path):
    def prometheus(_, __, ___, headers):
        return 200 if headers["Authorization"] == "Bearer open" else 401, EMPTY

    secret = {"/api/v1/namespaces/weir/secrets/login": (200, {"kind": "Secret", "data": {"token": encoded("open")}})}
    with serving(prometheus, with_headers=True) as port:
        for key, expected in (("token", "NoData"), ("other", "Secret login has no key 'other'")):
            login = {"bearerToken": {"secretKeyRef": {"name": "login", "key": key}}}
            assert expected in in_cluster(tmp_path, {"url": f"http://127.0.0.1:{port}"} | login, secret)


def test_with_no_history_connection_the_error_names_both_cures(tmp_path):
    assert "history.clusterConnection is not set; give --prometheus" in in_cluster(tmp_path, {}, {}, flags=())
