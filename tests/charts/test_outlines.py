"""What the API server does by itself with the CRDs' outlines, with no webhook behind it."""

import pytest

from tests.support.cluster import ApiError
from tests.support.team import resource
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory

pytestmark = pytest.mark.servers("install")

SECRET = {"secretKeyRef": {"name": "a", "key": "b"}}
LITERAL = {"value": "hunter2"}
USER = {"username": {"value": "weir"}}
OAUTH = {"tokenUrl": "https://t", "clientId": {"value": "weir"}}
IN_PLACE = {
    "redis.password": {"addresses": ["r:1"], "password": LITERAL},
    "postgresql.password": {"host": "p", **USER, "password": "hunter2"},
    "prometheus.basicAuth.password": {"url": "http://p", "basicAuth": USER | {"password": LITERAL}},
    "http.oauth.clientSecret": {"url": "http://h", "oauth": OAUTH | {"clientSecret": LITERAL}},
    "grpc.tls.key": {"address": "g:1", "tls": {"cert": SECRET, "key": LITERAL}},
    "nats.token": {"servers": ["n:1"], "token": {"vaultRef": "hunter2"}},
    "secretStores.vault.token": {"vault": {"url": "https://v", "token": LITERAL}},
    "secretStores.azure.clientSecret": {"azure": {"url": "https://a", "clientSecret": "hunter2"}},
}


def test_a_credential_in_place_is_refused(cluster):
    cluster.kubectl("apply", "--server-side", "--filename", chart_directory() / "definitions")
    eventually(lambda: cluster.knows("Connection"))
    path = f"{cluster.path('Connection', None, 'default')}?dryRun=All"

    for field, system in IN_PLACE.items():
        with pytest.raises(ApiError) as refusal:
            cluster.call("POST", path, resource("Connection", "a", {field.partition(".")[0]: system}))
        assert refusal.value.status == 422
        assert f"spec.{field}" in refusal.value.message
