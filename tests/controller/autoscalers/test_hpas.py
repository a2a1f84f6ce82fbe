"""An Autoscaler becomes an HPA, and the stock HPA controller scales by it."""

import pytest

from tests.support.kafka import Kafka
from tests.support.team import HPA, SYNCS, Backlog, behavior, promql
from tests.support.waiting import consistently, eventually
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.prometheus import Prometheus

pytestmark = pytest.mark.servers("sandbox")


def test_lag_950_over_a_target_of_100_takes_a_deployment_to_10_and_back(team):
    backlog = team.backlog(950)
    team.deploy()
    team.autoscale(backlog.signal())

    team.reaches(10)
    assert team.shows("Ready", "HPAInPlace")["status"] == "True"
    assert team.shows("SignalsHealthy", "AllKnown")["status"] == "True"
    assert team.shows("Active", "SignalAwake")["status"] == "True"
    assert team.shows("ScalingLimited", "WithinBounds")["status"] == "False"
    eventually(lambda: any("Rescale" in event["reason"] for event in team.events(HPA)))
    eventually(lambda: any(event["reason"] == "HPACreated" for event in team.events()))
    backlog.set(0)
    team.reaches(1)


def test_a_prometheus_query_does_likewise_and_the_largest_wish_wins(team):
    team.deploy()
    team.autoscale(promql(950), promql("200", name="scalar"), behavior=None)

    team.reaches(10)


def test_a_value_target_multiplies_the_count(team):
    team.deploy(2)
    team.autoscale(promql(20, target={"value": 10}), maxReplicas=4)

    team.reaches(4)
    team.shows("ScalingLimited", "MaxReplicas")


def test_each_change_reaches_the_hpa_drift_is_repaired_and_the_hpa_goes_with_its_owner(team, cluster):
    team.deploy()
    team.autoscale(promql(1), behavior=None)
    eventually(lambda: team.hpa_bounds() == (1, 20))

    team.autoscale(promql(1, "1.5k"), minReplicas=2, maxReplicas=7, behavior=None)
    eventually(lambda: team.hpa_bounds() == (2, 7))
    wanted = team.get(HPA)["spec"]
    assert wanted["metrics"][0]["external"]["target"]["averageValue"] == "1500"

    team.patch(HPA, {"spec": {"maxReplicas": 99, "behavior": {"scaleUp": {"selectPolicy": "Disabled"}}}})
    eventually(lambda: team.get(HPA)["spec"] == wanted)
    first = team.get(HPA)["metadata"]["uid"]
    team.delete(HPA)
    eventually(lambda: (hpa := team.get(HPA)) and hpa["metadata"]["uid"] != first)

    team.delete("Autoscaler")
    eventually(lambda: team.get(HPA) is None)
    assert team.get("Deployment")


def test_nothing_is_written_at_rest_even_if_the_server_drops_a_field(team, cluster):
    team.deploy()
    team.autoscale(team.backlog(250).signal("0.1k"), behavior=behavior(tolerance=0.05))
    team.reaches(3)
    eventually(lambda: team.status().get("replicas") == 3 == team.status().get("readyReplicas"))
    written = len(cluster.writes("controller", team.namespace))

    team.patch(HPA, {"metadata": {"annotations": {"somebody": "else"}}})
    team.annotate(paused="false")

    consistently(lambda: len(cluster.writes("controller", team.namespace)) == written, 12, 1)
    assert cluster.writes("adapter", team.namespace) == []


def test_it_waits_for_a_target_that_does_not_exist_yet(team):
    team.autoscale(promql(300))
    team.autoscale(promql(1), name="odd", scaleTargetRef={"apiVersion": "v1", "kind": "ConfigMap", "name": "x"})
    team.autoscale(promql(1), name="typo", scaleTargetRef={"kind": "Deploymnet", "name": "x"})

    assert team.shows("Ready", "TargetNotFound")["status"] == "False"
    team.shows("Ready", "TargetNotScalable", "odd")
    team.shows("Ready", "KindNotFound", "typo")
    assert team.get(HPA) is None
    team.deploy()
    team.reaches(3)
    team.delete("Deployment")
    team.shows("Ready", "TargetNotFound")


def test_a_target_that_another_hpa_holds_is_refused_until_that_goes(team):
    team.deploy()
    theirs = team.hand_written_hpa(team.external_metric("two", 200))
    team.autoscale(promql(500))

    assert "HPA app" in team.shows("Ready", "TargetHeld")["message"]
    team.reaches(2)
    assert team.get(HPA)["spec"] == theirs["spec"]
    assert "ownerReferences" not in team.get(HPA)["metadata"]
    team.delete(HPA)
    team.reaches(5)


def test_of_several_autoscalers_made_at_once_for_one_target_one_wins(team, cluster):
    team.deploy()
    names = ["a", "b", "c", "d"]
    for name in names:
        team.autoscale(promql(300), name=name, target="app")

    team.reaches(3)

    (hpa,) = cluster.items(HPA, team.namespace)
    winner = hpa["metadata"]["name"]
    for name in set(names) - {winner}:
        assert f"Autoscaler {winner}" in team.shows("Ready", "TargetHeld", name)["message"]


def test_an_hpa_of_the_same_name_on_another_workload_is_left_alone(team):
    team.deploy()
    theirs = team.hand_written_hpa(team.external_metric("two", 200), target="other")
    team.autoscale(promql(300), hpa={"adopt": True})

    team.shows("Ready", "HPANameTaken")
    team.autoscale(promql(300), hpa={"name": "ours"})

    team.reaches(3)
    assert team.get(HPA)["spec"] == theirs["spec"]


def test_a_changed_target_gets_a_new_hpa_without_the_old_ones_history(team):
    team.deploy()
    team.deploy(name="second")
    team.autoscale(promql(900), behavior=None)
    team.reaches(9)
    first = team.get(HPA)["metadata"]["uid"]

    team.autoscale(promql(200), target="second", behavior=None)

    team.reaches(2, "second")
    team.stays_at(2, "second")
    assert team.get(HPA)["metadata"]["uid"] != first
    assert team.replicas() == 9


def assert_the_hpa_holds_and_says_why(team, cause):
    eventually(lambda: any(cause in event["message"] for event in team.events(HPA)))
    team.stays_at(5, seconds=SYNCS)
    assert team.shows("SignalsHealthy", cause)["status"] == "False"
    assert team.shows("Ready", "HPAInPlace")["status"] == "True"
    service = team.cluster.condition("APIService", "v1beta1.external.metrics.k8s.io", None, "Available")
    assert service["status"] == "True"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("absent(vector(1))", "EmptyResult"),
        ("vector(0) / 0", "NotANumber"),
        ("vector(-5)", "InvalidValue"),
        ("vector(1) / 0", "InvalidValue"),
    ],
)
def test_the_hpa_holds_on_a_query_that_gives_no_usable_number(team, query, cause):
    team.deploy(5)
    team.autoscale(promql(query))

    assert_the_hpa_holds_and_says_why(team, cause)


def test_empty_and_nan_mean_zero_only_on_request(team):
    team.deploy(5)
    team.autoscale(
        promql(0, prometheus={"query": "absent(vector(1))", "onEmpty": "Zero"}),
        promql(0, name="ratio", prometheus={"query": "vector(0) / 0", "onNaN": "Zero"}),
    )

    team.reaches(1)


def test_the_hpa_holds_while_prometheus_is_stopped(team, tmp_path):
    with Prometheus(tmp_path) as prometheus:
        team.apply("Connection", "prom", {"prometheus": {"url": prometheus.url}, "refreshInterval": "1s"})
        team.deploy()
        team.autoscale(promql(500))
        team.reaches(5)

        prometheus.stop()
        assert_the_hpa_holds_and_says_why(team, "Unreachable")

        prometheus.start()
        team.shows("SignalsHealthy", "AllKnown")


def test_the_hpa_holds_while_kafka_is_stopped(team, tmp_path):
    with KafkaCluster(tmp_path) as brokers:
        backlog = Backlog(Kafka(brokers), 500, 6)
        team.apply("Connection", "own", {"kafka": {"bootstrapServers": [brokers.bootstrap()]}})
        team.deploy()
        team.autoscale(backlog.signal(connection="own"))
        team.reaches(5)

        brokers.stop(*brokers.brokers)
        assert_the_hpa_holds_and_says_why(team, "Unreachable")

        brokers.start()
        team.shows("SignalsHealthy", "AllKnown")
        backlog.set(200)
        team.reaches(2)


def test_somebodys_hpa_with_an_outlandish_target_disturbs_nothing(team):
    team.deploy()
    outlandish = team.external_metric("two", 200)
    outlandish["external"]["target"]["averageValue"] = "1e200"
    team.hand_written_hpa(outlandish, "odd", "other")
    team.autoscale(promql(1), name="second", target="other")

    team.autoscale(promql(300))

    team.reaches(3)
    team.shows("Ready", "TargetHeld", "second")
