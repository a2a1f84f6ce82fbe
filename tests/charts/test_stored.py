"""What an earlier release stored passes today's CRDs, and they prune none of it."""

import pytest

from tests.support.stored import STORED, leaves
from tests.support.waiting import eventually
from weir_cli.charts import chart_directory

pytestmark = pytest.mark.servers("install")


def test_the_api_server_keeps_every_stored_field(cluster, namespace):
    cluster.kubectl("apply", "--server-side", "--filename", chart_directory() / "definitions")
    eventually(lambda: all(cluster.knows(stored["kind"]) for stored in STORED))

    for number, stored in enumerate(each for each in STORED if "spec" in each):
        kind, name = stored["kind"], f"stored-{number}"
        where = None if kind == "ClusterConnection" else namespace
        kept = cluster.create(stored | {"metadata": {"name": name}}, where)
        if "status" in stored:
            kept = cluster.patch(kind, name, where, {"status": stored["status"]}, "status")

        assert leaves(stored | {"metadata": {}}).items() <= leaves(kept).items()
