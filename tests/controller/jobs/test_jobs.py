"""JobScalers under the real Job controller."""

import json

import pytest

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.redis_case import LOGIN, Redis, new_key
from tests.support.cluster import ApiError, WebClient
from tests.support.commands import run
from tests.support.jobs import Jobs, template
from tests.support.team import promql
from tests.support.waiting import eventually
from weir_cli.sandbox.workloads import HOLD

pytestmark = pytest.mark.servers("sandbox")


@pytest.fixture
def jobs(team):
    return Jobs(team)


@pytest.mark.parametrize("settings", [{}, {"workInFlight": "Counted"}], ids=["by default", "Counted"])
def test_a_redis_list_is_drained_by_one_job_for_each_item(team, jobs, settings):
    """A worker pops its item when it starts, or else only once its work is done."""
    with Redis() as redis:
        key, queue, taken, done, most = new_key(), redis.admin(), {}, [], 0
        queue.rpush(key, *range(10))
        team.secret("login", password=PASSWORD)
        team.apply(
            "Connection", "q", {"redis": {"addresses": [redis.address("main")], **LOGIN}, "refreshInterval": "1s"}
        )
        signal = {"name": "q", "connectionRef": {"name": "q"}, "redis": {"key": key}, "target": {"averageValue": 1}}
        jobs.scale(signal, maxReplicas=4, successfulJobsHistoryLimit=2, settleTime="5s", **settings)

        def work():
            nonlocal most
            most = max(most, len(jobs.unfinished()))
            for pod in jobs.running_pods():
                if pod not in taken:
                    taken[pod] = None if settings else queue.lpop(key)
                else:
                    done.append(taken[pod] or queue.lpop(key))
                    jobs.end(pod)
            return len(done) >= 10

        eventually(work)
        jobs.shows("Active", "Quiet")
        eventually(lambda: len(jobs.all()) == len(team.cluster.items("Pod", team.namespace)) == 2)
        jobs.stays_at(0)

    assert done == [str(item) for item in range(10)]
    assert jobs.created() == 10
    assert 2 <= most <= 4
    assert all(job["metadata"]["name"].startswith("app-") for job in jobs.all())


def test_an_item_that_comes_during_a_long_job_gets_a_job_of_its_own(team, jobs):
    with Redis() as redis:
        key, queue = new_key(), redis.admin()
        team.secret("login", password=PASSWORD)
        team.apply(
            "Connection", "q", {"redis": {"addresses": [redis.address("main")], **LOGIN}, "refreshInterval": "1s"}
        )
        jobs.scale({"name": "q", "connectionRef": {"name": "q"}, "redis": {"key": key}, "target": {"averageValue": 1}})
        for count in (1, 2):
            queue.rpush(key, count)
            eventually(lambda count=count: len(jobs.running_pods()) == count)
            queue.lpop(key)
        jobs.shows("Active", "Quiet")

    assert jobs.created() == 2


def test_items_that_no_job_takes_miss_their_max_delay_until_they_are_taken(sandbox, team, jobs):
    with Redis() as redis:
        key, queue = new_key(), redis.admin()
        queue.xgroup_create(key, "workers", "0", mkstream=True)
        ids = [queue.xadd(key, {"job": number}) for number in range(3)]
        team.secret("login", password=PASSWORD)
        team.apply("Connection", "q", {"redis": {"addresses": [redis.address("main")], **LOGIN}})
        signal = {"name": "q", "connectionRef": {"name": "q"}, "redis": {"key": key, "consumerGroup": "workers"}}
        jobs.scale(signal | {"target": {"maxDelay": "2s"}}, maxReplicas=2)

        jobs.reaches(2)
        jobs.shows("ObjectiveMet", "AtMaximum")
        eventually(
            lambda: "past its maxDelay of 2s" in run(sandbox, "weir", "explain", "job:app", "-n", team.namespace)
        )
        queue.xreadgroup("workers", "one", {key: ">"})
        queue.xack(key, "workers", *ids)
        jobs.shows("ObjectiveMet", "WithinMaxDelay")

    assert jobs.created() == 2


def test_it_stops_at_its_maximum_and_shows_that_everywhere(sandbox, team, jobs):
    team.deploy()
    team.autoscale(promql(200))
    jobs.scale(promql(450), promql(250, name="other"), combine="Sum")
    jobs.reaches(5)
    jobs.shows("ScalingLimited", "MaxReplicas")
    last = eventually(lambda: [each for each in team.get("JobScaler")["status"].get("history", ()) if each["to"] == 5])
    assert last[0] | {"reason": "Signal", "signal": "load", "value": 450, "wish": 7, "limit": "MaxReplicas"} == last[0]
    eventually(lambda: team.get("JobScaler")["status"]["pending"] == 0)
    writes = len([each for each in team.cluster.writes("controller", team.namespace) if "job" in each["requestURI"]])

    reading = team.reading("job:app")
    assert [reading[key] for key in ("wish", "granted", "replicas", "limit")] == [7, 5, 5, "MaxReplicas"]
    assert team.reading("app")["wish"] == 2
    web = WebClient(sandbox.env["adapter_metrics"], sandbox.env["ca"], sandbox.control_plane.admin_token)
    labels = f'autoscaler="job:app",label_team="",namespace="{team.namespace}"'
    assert f"weir_autoscaler_replicas{{{labels}}} 5" in web.get("/metrics").text
    row = team.cluster.kubectl("get", "jobscalers", "-n", team.namespace, "--no-headers").stdout.split()
    assert row[:-1] == ["app", "5", "5", "0", "True", "Watching", "AllKnown", "True"]
    text = run(sandbox, "weir", "explain", "job:app", "-n", team.namespace)
    assert "5 unfinished Jobs" in text
    assert "The signals' wish (Sum) is 7; maxReplicas makes that 5." in text
    listed = json.loads(run(sandbox, "weir", "top", "-n", team.namespace, "-ojson"))["items"]
    assert [each["name"] for each in listed] == ["app", "job:app"]
    assert {"JobsStarted", "MaxReplicas"} <= {event["reason"] for event in team.events("JobScaler")}
    assert writes == len([e for e in team.cluster.writes("controller", team.namespace) if "job" in e["requestURI"]])

    team.delete("JobScaler")
    eventually(lambda: not jobs.all())


def test_nothing_starts_on_an_unknown_signal_or_in_a_pause(team, jobs):
    jobs.scale(promql(300), promql("no_such_series", name="other"), minReplicas=1)
    jobs.shows("SignalsHealthy", "EmptyResult")
    jobs.stays_at(0)

    jobs.pause("true")
    jobs.scale(promql(300), minReplicas=1)
    jobs.shows("SignalsHealthy", "AllKnown")
    jobs.shows("ScalingLimited", "Paused")
    jobs.stays_at(0)

    jobs.pause(None)
    jobs.reaches(3)


def test_pending_jobs_meet_the_wish_where_work_in_flight_is_hidden(team, jobs):
    jobs.scale(promql(200), workInFlight="Hidden", jobTemplate=template(annotations={HOLD: "true"}))
    jobs.reaches(2)
    jobs.stays_at(2, 4)
    assert team.get("JobScaler")["status"]["pending"] == 2


def test_an_immediate_rollout_replaces_the_jobs_and_their_pods(team, jobs):
    def images():
        return [pod["spec"]["containers"][0]["image"] for pod in team.cluster.items("Pod", team.namespace)]

    jobs.scale(promql(900), maxReplicas=2)
    eventually(lambda: images() == ["worker"] * 2)
    jobs.scale(promql(900), maxReplicas=3, jobTemplate=template("new"))
    eventually(lambda: sorted(images()) == ["new", "worker", "worker"])

    jobs.scale(promql(900), maxReplicas=3, jobTemplate=template("new"), rollout="Immediate")
    eventually(lambda: images() == ["new"] * 3)
    assert jobs.created() == 5


def test_a_refused_job_and_failing_jobs_are_reported_and_slowed(team, jobs):
    jobs.scale(promql(300), jobTemplate=template(parallelism=-1))
    assert "spec.parallelism" in jobs.shows("Ready", "JobRefused")["message"]
    jobs.scale(promql(300), jobTemplate=template(backofLimit=1))
    eventually(lambda: "spec.backofLimit" in jobs.shows("Ready", "JobRefused")["message"])

    jobs.scale(promql(300))
    jobs.shows("Ready", "Watching")
    for pod in eventually(lambda: len(found := jobs.running_pods()) == 3 and found):
        jobs.end(pod, "Failed")
    jobs.shows("ScalingLimited", "JobsFailing")
    jobs.stays_at(0)


def test_what_is_not_for_jobs_is_refused(team, jobs):
    lag = {"name": "lag", "connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": "g"}}
    with pytest.raises(ApiError, match="maxDelay starts no Jobs for a consumer group"):
        jobs.scale(lag | {"target": {"maxDelay": "1m"}})
    with pytest.raises(ApiError, match="cannot have a forecast"):
        jobs.scale(promql(1, forecast={}))

    jobs.scale(promql(1, target={"value": 1}))
    assert "target.averageValue" in jobs.shows("Ready", "InvalidSpec")["message"]


def test_kafkas_lag_starts_no_more_jobs_than_it_has_partitions(team, jobs):
    jobs.scale(team.backlog(90, partitions=3).signal(10))
    jobs.reaches(3)
    jobs.stays_at(3)
