"""A workload with the readiness gate, behind a Service."""

from tests.support.cluster import deployment
from tests.support.waiting import eventually
from weir_core.gates import IN_SERVICE_GATE, INJECT_GATE_LABEL


def gated(replicas, kind="Deployment", name="app", **spec):
    manifest = deployment(name, replicas) | {"kind": kind}
    template = manifest["spec"]["template"]
    template["metadata"]["labels"][INJECT_GATE_LABEL] = "true"
    template["spec"]["readinessGates"] = [{"conditionType": IN_SERVICE_GATE}]
    manifest["spec"] |= spec
    return manifest


def service(name="app"):
    spec = {"selector": {"app": name}, "ports": [{"port": 80}]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}


class Served:
    """Starts the workload `app`, and waits until all its pods serve."""

    def __init__(self, team, replicas, kind="Deployment", **spec):
        self.team, self.kind = team, kind
        team.cluster.create(service(), team.namespace)
        team.cluster.create(gated(replicas, kind, **spec), team.namespace)
        self.first = self.has(replicas)

    def endpoints(self):
        """The pods that are ready in the EndpointSlices, and those that are not, each as (name, UID)."""
        found = {True: set(), False: set()}
        for part in self.team.cluster.items("EndpointSlice", self.team.namespace):
            for endpoint in part["endpoints"] or ():
                found[endpoint["conditions"]["ready"]].add(
                    (endpoint["targetRef"]["name"], endpoint["targetRef"]["uid"])
                )
        return found[True], found[False]

    def has(self, serving, cut=0, timeout=30):
        """Wait for these counts, and return the pods that serve."""

        def counts():
            ready, unready = self.endpoints()
            assert (len(ready), len(unready), self.replicas()) == (serving, cut, serving + cut)
            return [ready]

        return eventually(counts, timeout, interval=0.1)[0]

    def replicas(self):
        return self.team.cluster.replicas("app", self.team.namespace, self.kind)

    def autoscale(self, *signals, **spec):
        self.team.autoscale(*signals, scaleTargetRef={"kind": self.kind, "name": "app"}, **spec)


def guard(backlog, **more):
    """Breached by a lag above 10."""
    query = {"consumerGroup": backlog.group, "topics": [backlog.topic]}
    return {"name": "errors", "connectionRef": {"name": "kafka"}, "kafka": query, "limit": {"max": 10}} | more
