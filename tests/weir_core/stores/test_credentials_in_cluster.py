"""Both servers with fetched credentials, on the real API server."""

import pytest
import yaml
from aiohttp import web

from tests.controller.connections.test_connection_status import shows
from tests.metrics_adapter.sources.harness import scalar, secret
from tests.support.clouds import CLIENT_SECRET, Clouds, entra, serving
from tests.support.cluster import SOURCE_CLASS
from tests.support.kafka import unique
from tests.support.team import READINGS, promql, rest
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory
from weir_cli.sandbox.weir import USERS

pytestmark = pytest.mark.servers("sandbox")

RBAC = "rbac.authorization.k8s.io"
METRIC = {"connectionRef": {"name": "guarded"}, "prometheus": {"query": "up"}}


def prometheus(value_for):
    """Its answer depends on the request's token."""

    async def query(request):
        return scalar(value_for(request.headers["Authorization"].removeprefix("Bearer ")))

    return [web.get("/api/v1/query", query)]


def grant_tokens(team):
    """What the chart value grants, in this namespace alone."""
    rules = yaml.safe_load((chart_directory() / "files/permissions.yaml").read_text())
    for server, user in USERS.items():
        head = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": server}}
        team.cluster.apply(head | {"kind": "Role", "rules": rules[server]["tokens"]}, team.namespace)
        binding = {"roleRef": {"kind": "Role", "name": server}, "subjects": [{"kind": "User", "name": user}]}
        team.cluster.apply(head | {"kind": "RoleBinding", **binding}, team.namespace)


def test_the_controller_scales_a_connector_through_what_a_store_holds(team, connect):
    clouds, name = Clouds(), unique("source")
    clouds.secrets["connect"] = [team.env["connect"]]
    connect.put(name, {"connector.class": SOURCE_CLASS, "tasks.max": "1"})
    with serving(clouds.routes()) as url:
        team.secret("login", key=CLIENT_SECRET)
        stores = {"azure": {"url": url, **entra(url, secret("key"))}}
        system = {"urlFrom": {"azureSecretRef": {"name": "connect"}}}
        team.apply("Connection", "stored", {"kafkaConnect": system, "secretStores": stores})
        team.autoscale(promql(200), connector=rest(name, "stored"))
        eventually(lambda: connect.tasks_max(name) == 2, 120)


def test_a_secret_in_a_store_rotates_with_no_restart_and_the_status_follows_it(team, cluster):
    clouds = Clouds()
    with serving(clouds.routes() + prometheus(int)) as url:
        team.secret("login", key=CLIENT_SECRET)
        stores = {"azure": {"url": url, **entra(url, secret("key"))}, "refreshInterval": "1s"}
        system = {"url": url, "bearerToken": {"azureSecretRef": {"name": "token"}}}
        team.apply("Connection", "guarded", {"prometheus": system, "secretStores": stores})
        team.apply("Metric", "load", METRIC)
        shows(cluster, "guarded", team.namespace, "SecretNotReadable")
        team.refuses("load", "the store has no such secret")
        for token in ("3", "4"):
            clouds.secrets["token"] = [token]
            team.serves("load", token)
        shows(cluster, "guarded", team.namespace, "Resolved")


def test_the_adapter_tries_a_connection_that_nothing_uses_yet(team, cluster):
    check = f"{READINGS}/namespaces/{team.namespace}/connectionchecks/guarded"
    clouds = Clouds()
    with serving(clouds.routes()) as url:
        team.secret("login", key=CLIENT_SECRET)
        system = {"url": url, "bearerToken": {"azureSecretRef": {"name": "absent"}}}
        stores = {"azure": {"url": url, **entra(url, secret("key"))}}
        team.apply("Connection", "guarded", {"prometheus": system, "secretStores": stores})
        eventually(lambda: "the store has no such secret" in cluster.raw(check).text)


def test_a_token_needs_the_charts_right_and_the_service_accounts_consent_to_its_audience(team, cluster):
    def is_for_prometheus_alone(token):
        users = [
            cluster.call("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {"spec": spec})["status"].get(
                "user", {}
            )
            for spec in ({"token": token, "audiences": ["prometheus"]}, {"token": token})
        ]
        return int(
            [user.get("username") for user in users] == [f"system:serviceaccount:{team.namespace}:default", None]
        )

    def connect(**token):
        system = {"url": url, "bearerToken": {"serviceAccountToken": {"name": "default", **token}}}
        team.apply("Connection", "guarded", {"prometheus": system, "secretStores": {"refreshInterval": "1s"}})

    def allow(audiences):
        team.patch("ServiceAccount", {"metadata": {"annotations": {"weir.dev/token-audiences": audiences}}}, "default")

    with serving(prometheus(is_for_prometheus_alone)) as url:
        connect(audience="prometheus")
        team.apply("Metric", "load", METRIC)
        allow("prometheus")
        team.refuses("load", "the chart value serviceAccountTokens")

        grant_tokens(team)
        team.serves("load", 1)
        shows(cluster, "guarded", team.namespace, "Resolved")

        allow("vault, other")
        team.refuses("load", "can list prometheus in its annotation")
        connect()
        team.refuses("load", "can list api-server in its annotation")
        eventually(lambda: "api-server" in shows(cluster, "guarded", team.namespace, "SecretNotReadable")["message"])
        allow("api-server")
        team.serves("load", 0)
