"""What the demo applies: all that a user of Weir would write."""

from typing import Any

from weir_cli.demo.story import CONNECTOR, DEPLOYMENT, MAX_REPLICAS

# Seconds where production would have minutes, so that the demo is short.
_BEHAVIOR = {
    "scaleUp": {"policies": [{"type": "Pods", "value": MAX_REPLICAS, "periodSeconds": 4}]},
    "scaleDown": {"stabilizationWindowSeconds": 10},
}


def resources(bootstrap: str, connect_url: str, connector: str, group: str, topic: str) -> list[dict[str, Any]]:
    scaling = {"minReplicas": 1, "maxReplicas": MAX_REPLICAS, "behavior": _BEHAVIOR}
    backlog = {"name": "backlog", "target": {"maxDelay": "10s"}}
    consumers = {"connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": group, "topics": [topic]}}
    return [
        _resource("Connection", "kafka", kafka={"bootstrapServers": bootstrap.split(",")}),
        _resource("Connection", "connect", kafkaConnect={"url": connect_url, "kafkaRef": {"name": "kafka"}}),
        _resource(
            "Autoscaler",
            CONNECTOR,
            connector={"connectionRef": {"name": "connect"}, "name": connector},
            signals=[{**backlog, "kafka": {}}],
            **scaling,
        ),
        _resource(
            "Autoscaler",
            DEPLOYMENT,
            scaleTargetRef={"apiVersion": "apps/v1", "kind": "Deployment", "name": DEPLOYMENT},
            signals=[{**backlog, **consumers}],
            **scaling,
        ),
    ]


def _resource(kind: str, name: str, **spec: Any) -> dict[str, Any]:
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}
