"""`weir validate` and its reader agree with the real kubectl and API server."""

import json

import pytest

from tests.support.admission import SELECTED, wait_until_checked
from weir_core.checks import faults_of
from weir_core.documents import read_documents

pytestmark = pytest.mark.servers("sandbox")

AUTOSCALER = """\
apiVersion: weir.dev/v1alpha1
kind: Autoscaler
metadata: {name: NAME, namespace: default}
spec:
  scaleTargetRef: {name: app}
  maxReplicas: 5
  signals:
  - {name: lag, connectionRef: {name: k}, kafka: {consumerGroup: g}, target: {averageValue: 100}}
"""
CONNECTION = """\
apiVersion: weir.dev/v1alpha1
kind: Connection
metadata: {name: NAME, namespace: default}
spec:
  prometheus: {url: "https://p", tls: {ca: {secretKeyRef: {name: a, key: b}}}}
"""
METRIC = """\
apiVersion: weir.dev/v1alpha1
kind: Metric
metadata: {name: NAME, namespace: default}
spec: {connectionRef: {name: p}, prometheus: {query: up}}
"""
SHARED = CONNECTION.replace("kind: ", "kind: Cluster")


def number(text):
    return AUTOSCALER.replace("100", text)


def most(text):
    return AUTOSCALER.replace("maxReplicas: 5", f"maxReplicas: {text}")


def kafka(text):
    return AUTOSCALER.replace("consumerGroup: g", text)


def metadata(text):
    return AUTOSCALER.replace("namespace: default", f"namespace: default, {text}")


GOOD = [
    CONNECTION,
    METRIC,
    SHARED.replace("key: b", "key: b, namespace: c"),
    *map(number, ["100", "'100'", "0.5", "'0.5'", "1e3", "'1e3'", "500m", "+5", "1_000"]),
    *map(most, ["5.0", "1e1", "0x10"]),
    *map(kafka, ["consumerGroup: 2024-01-01", "consumerGroup: 1:30", "consumerGroup: g, allowIdleConsumers: yes"]),
    *map(metadata, ["labels: {a.b/c: '1', d: ''}", "creationTimestamp: null", "annotations: {A.b/c: x y}"]),
    AUTOSCALER + "  idle:\n  mode:\n  metrics:\n",
    AUTOSCALER + "status: {replicas: 3}\n",
]
LEFT_TO_THE_WEBHOOK = [
    CONNECTION.replace("key: b", "key: b, namespace: c"),
    CONNECTION.replace("ca:", "authority:"),
    CONNECTION.replace(", key: b", ""),
]
BAD = [
    CONNECTION + "  allow: []\n",
    CONNECTION + "status: {ready: true}\n",
    CONNECTION + "  refreshInterval: 10\n",
    METRIC.replace("NAME", "NAME.dot"),
    METRIC.replace("NAME", "status"),
    *(AUTOSCALER.replace("NAME", name) for name in ["NAME_x", "NAME..x", "NAME.-x"]),
    *map(number, ["' 5'", '"5\\n"', "0", "-1", "5 k"]),
    *map(most, ["'5'", "5.5", "true", "", "3000000000"]),
    *map(kafka, ["consumerGroup: 1", "consumerGroup: n", "consumer_group: g", "consumerGroup: g, topics: [null]"]),
    *map(kafka, ["consumerGroup: g, allowIdleConsumers: 'true'", "consumerGroup: g, allowIdleConsumers: 1"]),
    *map(metadata, ["labels: {a: b c}", "labels: {a/b/c: d}", "lables: {a: b}", "finalizers: [a b]"]),
    AUTOSCALER + "mode: Auto\n",
    AUTOSCALER + "  minReplicas: 6\n",
    AUTOSCALER + "  hpa: {labels: {a: 1}}\n",
]
UNTIDY = """\
\ufeff# a comment\r
---
---
apiVersion: example.com/v1
kind: Thing
metadata: {name: a}
scalars: [2024-01-01, 2024-01-01T00:00:00Z, 1:30, 1e3, 1.5e-3, 3.0, 010, 08, 0o17, 0x1f, 0b11, -0x1f, 1_000, .5, 5., +1]
words: [y, N, yes, Off, tRue, ~, Null, =, '1', !!str 2, !!float '3', !!binary aGk=, !own 4, 1e999, _1, 1.2.3]
keys: {1: a, on: b, 1.5: c, 0x10: d}
first: &first {a: 1, b: 1}
second: &second {b: 2, c: 2}
merged: {<<: [*first, *second], c: 3}
late: {a: 0, <<: *first}
"""


def test_what_passes_is_what_kubectl_applies(cluster, namespace):
    cluster.patch("Namespace", namespace, None, {"metadata": {"labels": SELECTED}})
    wait_until_checked(cluster, namespace)
    checked = [text.replace("namespace: default", f"namespace: {namespace}") for text in LEFT_TO_THE_WEBHOOK]
    texts = [text.replace("NAME", f"case-{index}") for index, text in enumerate([*GOOD, *BAD, *checked])]
    stream = "---\n".join(texts)
    documents = [document.value for document in read_documents(stream.encode(), "stream")]

    result = cluster.kubectl("apply", "--dry-run=server", "-o", "name", "-f", "-", stdin=stream, check=False)

    applied = [line.partition("/")[2] for line in result.stdout.split()]
    passed = [document["metadata"]["name"] for document in documents if not faults_of(document)]
    assert applied == passed == [f"case-{index}" for index in range(len(GOOD))], result.stderr


def test_a_file_is_read_as_kubectl_reads_it(cluster):
    printed = cluster.kubectl("patch", "--local", "--type=merge", "-p", "{}", "-o", "json", "-f", "-", stdin=UNTIDY)

    (document,) = read_documents(UNTIDY.encode(), "untidy")

    assert json.dumps(document.value, sort_keys=True) == json.dumps(json.loads(printed.stdout), sort_keys=True)
