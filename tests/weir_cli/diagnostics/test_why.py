"""`weir history` and `weir explain --at`, on changes that really happened."""

import json
import time
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support.commands import run
from tests.support.jobs import Jobs
from tests.support.team import closed_address, promql
from tests.support.waiting import eventually
from weir_core.duration import format_time

pytestmark = pytest.mark.servers("sandbox")


def recorded(team, count, kind="Autoscaler"):
    def is_last():
        history = team.get(kind).get("status", {}).get("history", [])
        assert [change["to"] for change in history[-1:]] == [count], history
        return True

    eventually(is_last)


def test_history_alone_gives_the_true_reason_for_each_change_of_a_wave_with_a_pause_and_an_outage(sandbox, team):
    def brokers(address):
        team.apply("Connection", "kafka", {"kafka": {"bootstrapServers": [address]}, "refreshInterval": "1s"})

    backlog = team.backlog(100)
    team.deploy()
    team.autoscale(backlog.signal(), maxReplicas=6)
    team.shows("SignalsHealthy", "AllKnown")

    backlog.set(300)
    recorded(team, 3)
    backlog.set(900)
    recorded(team, 6)

    team.annotate(paused_replicas="2")
    recorded(team, 2)
    backlog.set(400)
    team.serves("app.backlog", 400)
    team.annotate(paused_replicas=None)
    recorded(team, 4)

    brokers(closed_address())
    team.shows("SignalsHealthy", "Unreachable")
    team.patch("Autoscaler", {"spec": {"fallback": {"replicas": 5, "after": "1s"}}})  # only now, so no stall starts it
    recorded(team, 5)
    backlog.set(100)
    brokers(team.kafka.bootstrap)
    recorded(team, 1)

    text = run(sandbox, "weir", "history", "app", "-n", team.namespace)
    rows = [line.split(maxsplit=5)[2:] for line in text.partition("CAUSE\n")[2].splitlines()[:6]]
    followed = "the count followed its signals; backlog was {} against a target of 100, and asked for {}".format
    assert [row[:3] for row in rows] == [
        ["1", "3", "Signal"],
        ["3", "6", "Signal"],
        ["6", "2", "Paused"],
        ["2", "4", "Signal"],
        ["4", "5", "Fallback"],
        ["5", "1", "Signal"],
    ], text
    causes = [followed(300, 3), followed(900, 9) + "; limited by MaxReplicas", "it is paused at that count"]
    causes += [followed(400, 4), "a signal is unknown, and the fallback is in force; backlog had no value"]
    causes += [followed(100, 1)]
    short = [(row[3], cause) for row, cause in zip(rows, causes, strict=True) if row[3] != cause]
    # An adapter that stalls just then leaves an entry without its values, but never with wrong ones.
    assert len(short) <= 2, text
    assert all(given == cause.partition(";")[0] for given, cause in short), text
    assert "6 ┤" in text


def test_prometheus_explains_a_moment_that_the_status_no_longer_reaches(sandbox, team):
    def explain(at, *flags, code=0):
        place = ("-n", team.namespace, "--prometheus", team.env["prometheus"])
        return run(sandbox, "weir", "explain", "app", "--at", format_time(at), *place, *flags, code=code)

    def scraped():
        """A past second at which Prometheus has the change."""
        at, ours = int(time.time()) - 1, f'{{namespace="{team.namespace}"}}'
        facts = {"autoscaler_replicas": "== 4", "autoscaler_last_rescale_timestamp_seconds": f"<= {at}"}
        facts |= {"signal_value": "== 900", "autoscaler_max_replicas": "== 4"}
        query = " and on() ".join(f"weir_{name}{ours} {holds}" for name, holds in facts.items())
        with urlopen(f"{team.env['prometheus']}/api/v1/query?{urlencode({'query': query, 'time': at})}") as reply:
            return json.load(reply)["data"]["result"] and at

    team.deploy()
    team.autoscale(promql(900), promql("absent(vector(1))", name="gone"), maxReplicas=4)
    recorded(team, 4)
    at = eventually(scraped)

    assert "from 1 to 4 (Signal)" in explain(at)
    assert "Prometheus has no sample of it from that time" in explain(at - 3600, code=1)

    signal = team.status()["history"][-1].get("signal")
    team.delete("Autoscaler")
    text, found = explain(at), json.loads(explain(at, "-o", "json"))

    assert (found["replicas"], found["lastChange"]["reason"], found["lastChange"].get("signal")) == (
        4,
        "Signal",
        signal,
    )
    assert f"{team.namespace}/app was at 4 on " in text
    assert "and the ceiling 4." in text
    assert {("load", "900", "9"), ("gone", "unknown", "-")} <= {tuple(line.split()[:3]) for line in text.splitlines()}


def test_history_takes_a_job_scaler_and_prints_json(sandbox, team):
    Jobs(team).scale(promql(200))
    recorded(team, 2, "JobScaler")

    found = json.loads(run(sandbox, "weir", "history", "jobscaler/app", "-n", team.namespace, "-ojson"))

    assert (found["kind"], found["changes"][0]["from"], found["changes"][-1]["to"]) == ("JobScaler", 0, 2)
    assert "no Autoscaler 'app'" in run(sandbox, "weir", "history", "app", "-n", team.namespace, code=1)
