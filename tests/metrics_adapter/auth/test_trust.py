"""Who gets a metric, and what one namespace can reach of another."""

import json

import pytest

from tests.support import admission
from tests.support.cluster import WebClient
from tests.support.kafka import unique
from tests.support.team import CUSTOM, EXTERNAL, READINGS, Team, promql, resource
from weir_cli.sandbox.pki import Authority

pytestmark = pytest.mark.servers("sandbox")

FORGED = {"X-Remote-User": "admin", "X-Remote-Group": "system:masters"}


@pytest.fixture
def path(team):
    team.autoscale(promql(42))
    team.serves("app.load", 42)
    return f"{EXTERNAL}/namespaces/{team.namespace}/app.load"


def adapter(sandbox, token=None, cert=None):
    return WebClient(sandbox.env["adapter"], sandbox.env["ca"], token, cert)


def grant_reading(cluster, namespace, account, account_namespace):
    rbac = "rbac.authorization.k8s.io"
    groups = ["external.metrics.k8s.io", "custom.metrics.k8s.io", "metrics.weir.dev"]
    start = {"apiVersion": f"{rbac}/v1", "metadata": {"name": "reader"}}
    rules = [{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}]
    cluster.apply(start | {"kind": "Role", "rules": rules}, namespace)
    subjects = [{"kind": "ServiceAccount", "name": account, "namespace": account_namespace}]
    role = {"apiGroup": rbac, "kind": "Role", "name": "reader"}
    cluster.apply(start | {"kind": "RoleBinding", "roleRef": role, "subjects": subjects}, namespace)


def test_identity_headers_count_only_with_the_front_proxys_certificate(sandbox, path, tmp_path):
    plane = sandbox.control_plane
    assert adapter(sandbox, cert=plane.front_proxy).get(path, FORGED).status == 200

    assert adapter(sandbox).get(path, FORGED).status == 401
    assert adapter(sandbox, token="no-such-token").get(path, FORGED).status == 401
    other_name = plane.front_proxy_authority.issue(unique("somebody"))
    assert adapter(sandbox, cert=other_name).get(path, FORGED).status == 401
    for stranger in (Authority(tmp_path), plane.authority):
        lookalike = stranger.issue(unique("lookalike"), common_name="front-proxy-client")
        with pytest.raises(OSError):  # noqa: PT011 - the handshake fails in one of several ways
            adapter(sandbox, cert=lookalike).get(path, FORGED)


def test_a_user_without_rbac_gets_no_metric_by_any_route(sandbox, cluster, team, path):
    user = cluster.as_service_account("nobody", team.namespace)
    token = cluster.token("nobody", team.namespace)
    proxied = {"X-Remote-User": f"system:serviceaccount:{team.namespace}:nobody"}

    for route in (
        path,
        f"{CUSTOM}/v1beta2/namespaces/{team.namespace}/autoscalers.weir.dev/app/load",
        f"{READINGS}/namespaces/{team.namespace}/readings/app",
        f"{READINGS}/readings?view=summary",
    ):
        assert user.raw(route).status == 403
        assert adapter(sandbox, token).get(route, FORGED).status == 403
        assert adapter(sandbox, cert=sandbox.control_plane.front_proxy).get(route, proxied).status == 403


def test_a_role_in_one_namespace_opens_no_other(sandbox, cluster, team, path, make_namespace):
    home = make_namespace()
    for account, namespace in (("insider", team.namespace), ("outsider", home)):
        cluster.as_service_account(account, home)
        grant_reading(cluster, namespace, account, home)
    insider, outsider = (adapter(sandbox, cluster.token(name, home)) for name in ("insider", "outsider"))

    assert insider.get(path).json()["items"][0]["value"] == "42"
    assert outsider.get(path).status == 403
    assert outsider.get(f"{EXTERNAL}/namespaces/{home}/app.load").status == 404
    assert outsider.get(f"{READINGS}/readings").status == 403
    assert outsider.get(f"{READINGS}/namespaces/{home}/readings").json()["items"] == []
    summary = outsider.get(f"{READINGS}/namespaces/{home}/readings?view=summary")
    assert summary.json()["items"] == []


def test_the_metrics_page_needs_an_authorized_token_and_the_probes_none(sandbox, cluster, namespace):
    def status(token, path="/metrics"):
        return WebClient(sandbox.env["adapter_metrics"], sandbox.env["ca"], token).get(path).status

    cluster.as_service_account("nobody", namespace)

    assert status(None) == 401
    assert status(cluster.token("nobody", namespace)) == 403
    assert status(sandbox.weir.metrics_token_file.read_text()) == 200
    assert [adapter(sandbox).get(path).status for path in ("/healthz", "/livez", "/readyz")] == [200] * 3


def test_a_secret_is_read_only_in_its_own_namespace_and_while_it_is_labelled(team, cluster, kafka, make_namespace):
    other = Team(cluster, kafka, make_namespace())
    spec = {"prometheus": {"urlFrom": {"secretKeyRef": {"name": "where", "key": "url"}}}}
    team.secret("where", labelled=False, url=team.env["prometheus"])
    for each in (team, other):
        each.apply("Connection", "prom", spec)
        each.autoscale(promql(5))

    team.refuses("app.load", "label secret where weir.dev/readable=true")
    team.secret("where", url=team.env["prometheus"])
    team.serves("app.load", 5)
    other.refuses("app.load", "SecretNotReadable")
    team.secret("where", labelled=False, url=team.env["prometheus"])
    team.refuses("app.load", "SecretNotReadable")

    spec["prometheus"]["urlFrom"]["secretKeyRef"]["namespace"] = team.namespace
    team.secret("where", url=team.env["prometheus"])
    other.apply("Connection", "prom", spec)
    other.refuses("app.load", "spec.prometheus.urlFrom.secretKeyRef.namespace: is only for a ClusterConnection")

    cluster.patch("Namespace", other.namespace, None, {"metadata": {"labels": admission.SELECTED}})
    admission.wait_until_checked(cluster, other.namespace)
    assert "secretKeyRef.namespace" in admission.refusal(cluster, other.namespace, resource("Connection", "new", spec))


def test_no_secret_reaches_a_log_an_event_a_status_or_an_error(team, sandbox):
    password = unique("hunter2")
    team.secret("login", password=password)
    login = {"username": {"value": "weir"}, "password": {"secretKeyRef": {"name": "login", "key": "password"}}}
    team.apply("Connection", "prom", {"prometheus": {"url": team.env["connect"], "basicAuth": login}})
    team.deploy()
    team.autoscale(promql(1))

    team.shows("SignalsHealthy", "UpstreamError")

    said = [team.status(), team.events(), team.reading(), team.refuses("app.load", "HTTP 404")]
    everything = json.dumps(said) + sandbox.log("adapter") + sandbox.log("controller")
    assert password not in everything
    assert "error_code" not in everything, "that is from the body of the server's answer"
