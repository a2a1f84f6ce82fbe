"""`weir simulate --prometheus`."""

import json

import pytest

from tests.support.commands import run

pytestmark = pytest.mark.servers("sandbox")


def test_a_range_is_replayed_from_a_real_prometheus(sandbox):
    source = ["vector(time() - 1719835200)", "--prometheus", sandbox.env["prometheus"], "--header", "X-Scope-OrgID: a"]
    span = ["--start", "2024-07-01T12:00:00Z", "--end", "2024-07-01T13:00:00Z", "--step", "5m"]
    flags = ["--replica-throughput", "360", "--no-report", "-o", "json"]

    found = json.loads(run(sandbox, "weir", "simulate", *source, *span, *flags))

    assert (found["settings"]["start"], found["settings"]["durationSeconds"]) == ("2024-07-01T12:00:00Z", 3600)
    assert found["floor"]["replicaHours"] == pytest.approx(5.05)  # a ramp from 0 to 10 replicas, but at least one
