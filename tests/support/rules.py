"""Series for rules to find, in the sandbox's real Prometheus."""

import contextlib
from pathlib import Path

from tests.support.kafka import unique
from tests.support.stand_ins import serving
from tests.support.waiting import eventually

SHARED_RULES = Path(__file__).with_name("rules.yaml")


def sample(name, value, **labels):
    pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
    return f"{name}{{{pairs}}} {value}\n"


@contextlib.contextmanager
def exporting(sandbox, samples):
    """Prometheus scrapes what `samples()` gives, each second."""
    job = unique("exporter")
    with serving(lambda *_: (200, "".join(samples()).encode())) as port:
        sandbox.prometheus.scrape(job, f"127.0.0.1:{port}")
        try:
            yield
        finally:
            sandbox.prometheus.scrape(job)


def pod_names(cluster, namespace):
    return sorted(pod["metadata"]["name"] for pod in cluster.items("Pod", namespace))


def values(client, path):
    response = client.raw(path)
    assert response.ok, response.text
    return {item["describedObject"]["name"]: item["value"] for item in response.json()["items"]}


def serves(client, path, expected):
    def has_values():
        assert values(client, path) == expected
        return True

    eventually(has_values)


def refuses(client, path, code, text):
    def refused():
        response = client.raw(path)
        assert (response.status, text in response.text) == (code, True), response.text
        return True

    eventually(refused)


def pods_metric(name, average):
    target = {"type": "AverageValue", "averageValue": str(average)}
    return {"type": "Pods", "pods": {"metric": {"name": name}, "target": target}}
