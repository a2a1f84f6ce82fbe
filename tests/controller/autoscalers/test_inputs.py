"""Native metrics, formulas and shared Connections as inputs."""

import pytest

from tests.support.kafka import unique
from tests.support.team import HPA, Team, promql, resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers("sandbox")


def untargeted(signal):
    return {key: value for key, value in signal.items() if key != "target"}


def test_native_metrics_of_all_five_types_reach_the_hpa_as_written(team):
    average = {"type": "AverageValue", "averageValue": "500m"}
    cpu = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}
    route = {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": "main"}
    selected = {"name": "rps", "selector": {"matchLabels": {"value": "1k"}}}
    metrics = [
        {"type": "Resource", "resource": cpu},
        {"type": "ContainerResource", "containerResource": {"name": "memory", "container": "main", "target": average}},
        {"type": "Pods", "pods": {"metric": selected, "target": average}},
        {"type": "Object", "object": {"describedObject": route, "metric": {"name": "rps"}, "target": average}},
        team.external_metric("four", 400),
    ]
    team.deploy()

    team.autoscale(metrics=metrics)

    team.reaches(4)
    assert team.get(HPA)["spec"]["metrics"] == metrics


def test_a_formula_stands_in_for_its_signals(team):
    backlog = team.backlog(900)
    signals = (untargeted(backlog.signal(name="old-backlog")), promql(5000, name="requests"))
    formula = {"expression": "old_backlog / 3 + requests / 50", "target": {"averageValue": 100}, "activation": 100}
    team.deploy()
    team.autoscale(*signals, formula=formula, idle={"after": "2s"})

    team.reaches(4)
    team.serves("app.formula", 400)
    assert len(team.get(HPA)["spec"]["metrics"]) == 1
    team.cut_prometheus()
    team.refuses("app.formula", "its signal requests is unknown")
    team.restore_prometheus()
    backlog.set(0)
    team.reaches(0)


def test_a_formula_with_a_misspelt_name_says_which_names_there_are(team):
    team.autoscale(promql(1), formula={"expression": "laod * 2", "target": {"averageValue": 1}})

    message = team.shows("Ready", "InvalidSpec")["message"]

    assert "spec.formula.expression" in message
    assert "the signals are load" in message


def test_an_address_from_a_config_map_is_followed(team, cluster):
    def point_at(url):
        manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "where"}, "data": {"url": url}}
        cluster.apply(manifest, team.namespace)

    team.apply("Connection", "prom", {"prometheus": {"urlFrom": {"configMapKeyRef": {"name": "where", "key": "url"}}}})
    team.autoscale(promql(5))
    team.refuses("app.load", "ConfigMapNotFound")

    point_at(team.env["prometheus"] + "\n")
    team.serves("app.load", 5)
    point_at(team.env["connect"])
    team.refuses("app.load", "HTTP 404")


@pytest.fixture
def share(cluster):
    """Makes ClusterConnections that namespaces with the returned label may use."""
    names, labels = [], {"tenant": unique("tenant")}

    def make(spec, connectors=()):
        names.append(unique("shared"))
        allow = [{"namespaceSelector": {"matchLabels": labels}, "connectors": list(connectors)}]
        cluster.apply(resource("ClusterConnection", names[-1], spec | {"allow": allow}))
        return {"kind": "ClusterConnection", "name": names[-1]}

    make.labels = labels
    yield make
    for name in names:
        cluster.delete("ClusterConnection", name)


def test_a_cluster_connection_serves_only_the_namespaces_that_it_allows(team, cluster, kafka, share, make_namespace):
    vault = Team(cluster, kafka, make_namespace())
    vault.secret("brokers", list=kafka.bootstrap)
    where = {"secretKeyRef": {"name": "brokers", "key": "list", "namespace": vault.namespace}}
    shared = share({"kafka": {"bootstrapServersFrom": where}})
    backlog = team.backlog(70)
    selector = f"clusterConnection={shared['name']},group={backlog.group}"
    team.autoscale(backlog.signal(connectionRef=shared))
    team.apply("Metric", "lag", {"connectionRef": shared, "kafka": {"consumerGroup": backlog.group}})
    routes = {"app.backlog": "", "lag": "", "kafka-consumer-lag": selector}

    for allowed in (False, True, False):
        labels = share.labels if allowed else dict.fromkeys(share.labels)
        cluster.patch("Namespace", team.namespace, None, {"metadata": {"labels": labels}})
        for metric, terms in routes.items():
            if allowed:
                team.serves(metric, 70, selector=terms)
            else:
                team.refuses(metric, "does not allow namespace", selector=terms)


def test_a_cluster_connection_scales_only_the_connectors_that_it_grants(team, cluster, kafka, connect, share):
    cluster.patch("Namespace", team.namespace, None, {"metadata": {"labels": share.labels}})
    brokers = share({"kafka": {"bootstrapServers": [kafka.bootstrap]}})
    system = {"url": team.env["connect"], "kafkaRef": {"name": brokers["name"]}}
    shared = share({"kafkaConnect": system}, connectors=[f"{team.namespace}-*"])
    topic, ours, theirs = kafka.create_topic(unique("topic"), 4), f"{team.namespace}-sink", unique("theirs")
    lag = {"name": "backlog", "kafka": {}, "target": {"averageValue": 100}}
    for name, connector in (("ours", ours), ("theirs", theirs)):
        connect.create_sink(connector, topic)
        team.autoscale(promql(300), lag, name=name, connector={"connectionRef": shared, "name": connector})

    eventually(lambda: connect.tasks_max(ours) == 3)
    team.serves("ours.backlog", 0)
    team.shows("Ready", "ConnectorNotAllowed", "theirs")
    team.refuses("theirs.backlog", "ConnectorNotAllowed")
    assert connect.tasks_max(theirs) == 1

    cluster.patch("Namespace", team.namespace, None, {"metadata": {"labels": dict.fromkeys(share.labels)}})
    team.shows("Ready", "ConnectionNotAllowed", "ours")
    assert team.get("ScaleProxy", "ours") is None, "it must not keep others from the connector"
