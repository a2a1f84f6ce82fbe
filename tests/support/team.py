"""What a team does in its namespace, in few words."""

import base64
import json
import socket
from urllib.parse import urlencode

from tests.support.cluster import deployment
from tests.support.kafka import unique
from tests.support.waiting import consistently, eventually

EXTERNAL = "/apis/external.metrics.k8s.io/v1beta1"
CUSTOM = "/apis/custom.metrics.k8s.io"
READINGS = "/apis/metrics.weir.dev/v1alpha1"
HPA = "HorizontalPodAutoscaler"

SYNCS = 7
"""Seconds in which the sandbox's HPA controller looks at every HPA at least three times."""


def behavior(window=0, **down):
    """No limit on the way up, and a scale-down window of so many seconds."""
    up = {"policies": [{"type": "Pods", "value": 100, "periodSeconds": 1}]}
    return {"scaleUp": up, "scaleDown": {"stabilizationWindowSeconds": window, **down}}


def promql(query, average=100, name="load", **more):
    """A Prometheus signal. A number stands for a query that always gives it."""
    query = query if isinstance(query, str) else f"vector({query})"
    signal = {"name": name, "connectionRef": {"name": "prom"}, "prometheus": {"query": query}}
    return signal | {"target": {"averageValue": average}} | more


def own_lag(average=100):
    """A connector's signal with nothing given."""
    return {"name": "backlog", "kafka": {}, "target": {"averageValue": average}}


def rest(name, connection="connect", **more):
    """A value for `spec.connector`."""
    return {"connectionRef": {"name": connection}, "name": name, **more}


def resource(kind, name, spec, **metadata):
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def closed_address():
    """A loopback address where nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


class Backlog:
    """A group with no members, whose lag is set by moving its commit."""

    def __init__(self, kafka, lag, partitions, stock=3000):
        self.kafka, self.group, self.end = kafka, unique("group"), max(stock, lag)
        self.topic = kafka.create_topic(unique("topic"), partitions)
        kafka.produce(self.topic, self.end, partition=0)
        kafka.commit(self.group, self.topic, dict.fromkeys(range(partitions), 0) | {0: self.end - lag})

    def set(self, lag):
        self.kafka.commit(self.group, self.topic, {0: self.end - lag})

    def signal(self, average=100, name="backlog", connection="kafka", kafka=None, **more):
        query = {"consumerGroup": self.group, "topics": [self.topic], **(kafka or {})}
        signal = {"name": name, "connectionRef": {"name": connection}, "kafka": query}
        return signal | {"target": {"averageValue": average}} | more


class Team:
    """Its namespace starts with the Connections `kafka`, `prom` and `connect`. Names default to `app`."""

    def __init__(self, cluster, kafka, namespace):
        self.cluster, self.kafka, self.namespace = cluster, kafka, namespace
        self.env = cluster.sandbox.env
        self.restore_prometheus()
        self.apply("Connection", "kafka", {"kafka": {"bootstrapServers": [kafka.bootstrap]}, "refreshInterval": "1s"})
        if url := self.env["connect"]:
            self.apply("Connection", "connect", {"kafkaConnect": {"url": url, "kafkaRef": {"name": "kafka"}}})

    def apply(self, kind, name, spec, **metadata):
        return self.cluster.apply(resource(kind, name, spec, **metadata), self.namespace)

    def get(self, kind, name="app"):
        return self.cluster.get(kind, name, self.namespace)

    def patch(self, kind, changes, name="app", subresource=""):
        return self.cluster.patch(kind, name, self.namespace, changes, subresource)

    def delete(self, kind, name="app"):
        self.cluster.delete(kind, name, self.namespace)

    def secret(self, name, labelled=True, **data):
        metadata = {"name": name, "labels": {"weir.dev/readable": "true"} if labelled else {}}
        encoded = {key: base64.b64encode(text.encode()).decode() for key, text in data.items()}
        self.cluster.apply(
            {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": encoded}, self.namespace
        )

    def cut_prometheus(self):
        self.apply("Connection", "prom", {"prometheus": {"url": f"http://{closed_address()}"}, "refreshInterval": "1s"})

    def restore_prometheus(self):
        self.apply("Connection", "prom", {"prometheus": {"url": self.env["prometheus"]}, "refreshInterval": "1s"})

    def backlog(self, lag, partitions=12):
        return Backlog(self.kafka, lag, partitions)

    def deploy(self, replicas=1, name="app", annotations=None):
        self.cluster.create(deployment(name, replicas, annotations), self.namespace)

    def autoscale(self, *signals, name="app", target=None, **spec):
        """With quick `behavior` unless one is given. A field that is None is left out."""
        ref = {} if "connector" in spec else {"scaleTargetRef": {"kind": "Deployment", "name": target or name}}
        spec = ref | {"maxReplicas": 20, "behavior": behavior(), "signals": list(signals) or None} | spec
        return self.apply("Autoscaler", name, {key: value for key, value in spec.items() if value is not None})

    def hand_written_hpa(self, metric, name="app", target="app", **spec):
        ref = {"apiVersion": "apps/v1", "kind": "Deployment", "name": target}
        spec = {"scaleTargetRef": ref, "maxReplicas": 20, "metrics": [metric], "behavior": behavior()} | spec
        manifest = {"apiVersion": "autoscaling/v2", "kind": HPA, "metadata": {"name": name}, "spec": spec}
        return self.cluster.create(manifest, self.namespace)

    def external_metric(self, name, value):
        """Makes a Metric that is always `value`, and returns an HPA's entry for it with a target of 100."""
        self.apply("Metric", name, {"connectionRef": {"name": "prom"}, "prometheus": {"query": f"vector({value})"}})
        target = {"type": "AverageValue", "averageValue": "100"}
        return {"type": "External", "external": {"metric": {"name": name}, "target": target}}

    def annotate(self, name="app", **annotations):
        changes = {f"weir.dev/{key.replace('_', '-')}": value for key, value in annotations.items()}
        self.patch("Autoscaler", {"metadata": {"annotations": changes}}, name)

    def scale(self, replicas, name="app"):
        self.patch("Deployment", {"spec": {"replicas": replicas}}, name, "scale")

    def replicas(self, name="app"):
        return self.cluster.replicas(name, self.namespace)

    def reaches(self, count, name="app", timeout=60):
        def has_count():
            assert self.replicas(name) == count
            return True

        eventually(has_count, timeout)

    def stays_at(self, count, name="app", seconds=SYNCS):
        def has_count():
            assert self.replicas(name) == count
            return True

        consistently(has_count, seconds)

    def hpa_bounds(self, name="app"):
        spec = (self.get(HPA, name) or {}).get("spec", {})
        return spec.get("minReplicas"), spec.get("maxReplicas")

    def status(self, name="app"):
        return self.get("Autoscaler", name).get("status", {})

    def shows(self, kind, reason, name="app", timeout=60):
        """Wait for a condition of the current generation, and return it."""

        def condition():
            found = self.get("Autoscaler", name)
            match = {c["type"]: c for c in found.get("status", {}).get("conditions", ())}.get(kind, {})
            assert (match.get("reason"), match.get("observedGeneration")) == (reason, found["metadata"]["generation"])
            return match

        return eventually(condition, timeout)

    def events(self, kind="Autoscaler", name="app"):
        return self.cluster.events(kind, name, self.namespace)

    def external(self, metric, selector=""):
        query = f"?{urlencode({'labelSelector': selector})}" if selector else ""
        return self.cluster.raw(f"{EXTERNAL}/namespaces/{self.namespace}/{metric}{query}")

    def serves(self, metric, *values, selector=""):
        """Wait until an external metric has exactly these values, and return its items."""

        def items():
            response = self.external(metric, selector)
            assert response.ok, response.text
            assert sorted(item["value"] for item in response.json()["items"]) == sorted(map(str, values))
            return response.json()["items"]

        return eventually(items)

    def refuses(self, metric, text, selector=""):
        """Wait until an external metric is an error that mentions `text`, and return its Status."""

        def status():
            response = self.external(metric, selector)
            assert not response.ok, response.text
            assert text in response.text
            return response.json()

        return eventually(status)

    def reading(self, name="app"):
        response = self.cluster.raw(f"{READINGS}/namespaces/{self.namespace}/readings/{name}")
        assert response.ok, response.text
        return response.json()

    def describe(self):
        kinds = ("Autoscaler", "ScaleProxy", HPA)
        found = [(kind, item) for kind in kinds for item in self.cluster.items(kind, self.namespace)]
        return "\n".join(f"{kind} {item['metadata']['name']}: {json.dumps(item.get('status'))}" for kind, item in found)
