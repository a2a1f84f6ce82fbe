"""Manifests for workloads that the pod runner can run."""

from collections.abc import Mapping
from typing import Any

TOPICS = "sandbox.weir.dev/topics"
GROUP = "sandbox.weir.dev/group"
RATE = "sandbox.weir.dev/records-per-second"
HOLD = "sandbox.weir.dev/hold"
LOOPBACK = "sandbox.weir.dev/loopback"


def consumer_annotations(topics: str, group: str, rate: float | None = None) -> dict[str, str]:
    """What makes a pod a real consumer. `rate` is records a second: 0 takes none, None sets no limit."""
    return {TOPICS: topics, GROUP: group} | ({} if rate is None else {RATE: str(rate)})


def deployment(name: str, replicas: int = 1, pod_annotations: Mapping[str, str] | None = None) -> dict[str, Any]:
    """Its image is never pulled."""
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": name}},
            "template": {
                "metadata": {"labels": {"app": name}, "annotations": dict(pod_annotations or {})},
                "spec": {"containers": [{"name": "main", "image": "sandbox"}]},
            },
        },
    }
