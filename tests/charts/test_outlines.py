"""What the API server does by itself with the CRDs' outlines, with no webhook behind it."""

import json
import subprocess
import sys

import pytest

from tests.support.cluster import ApiError
from tests.support.future_sources import PROJECTED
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


def test_the_crds_with_thirty_more_sources_can_be_applied(cluster):
    """Their rules stay within the API server's budget for CEL."""
    printed = subprocess.run([sys.executable, "-c", PROJECTED], capture_output=True, check=True, timeout=120).stdout
    crds = json.loads(printed)
    for crd in crds:
        crd["spec"]["group"] = "future.weir.dev"
        crd["metadata"]["name"] = f"{crd['spec']['names']['plural']}.future.weir.dev"

    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": crds})
    applied = cluster.kubectl("apply", "--dry-run=server", "-o", "name", "-f", "-", stdin=listed)

    assert len(applied.stdout.split()) == len(crds)
