"""The sizes, and the names and manifests that follow from them."""

from weir_cli.sandbox.workloads import deployment

SIZES = {"usual": 500, "large": 5000}
TOPICS = 500
PARTITIONS = 10
READ = 300
"""Records in each partition that every group has read. Python keeps numbers up to 256 for free, which would flatter."""
RECORDS = 20
"""Those that follow them."""
SWEEP_SECONDS = 2
NAMESPACE = "fleet"
HPA = "HorizontalPodAutoscaler"
EXTERNAL = "/apis/external.metrics.k8s.io/v1beta1"
READINGS = "/apis/metrics.weir.dev/v1alpha1"


def app_name(index):
    return f"app-{index:04}"


def group_name(index):
    return f"group-{index:04}"


def topic_name(index):
    return f"topic-{index % TOPICS:03}"


def committed(index):
    """The groups of one topic each stand at an offset of their own, so they share no look at its records."""
    return READ + index // TOPICS


def lag(index):
    return PARTITIONS * (READ + RECORDS - committed(index))


def metric_path(index):
    return f"{EXTERNAL}/namespaces/{NAMESPACE}/{app_name(index)}.backlog"


def resource(kind, name, spec):
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def workload(name, replicas=1):
    """A paused Deployment has a /scale like any other, and makes no pods."""
    manifest = deployment(name, replicas)
    manifest["spec"]["paused"] = True
    return manifest


def autoscaler(name, signal, **spec):
    """`signal` is the source's part of one."""
    target = {} if "connector" in spec else {"scaleTargetRef": {"kind": "Deployment", "name": name}}
    signals = [{"name": "backlog", "target": {"averageValue": 1000}, **signal}]
    return resource("Autoscaler", name, {**target, "maxReplicas": 20, "signals": signals, **spec})


def kafka_signal(group, topic, **more):
    return {"connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": group, "topics": [topic], **more}}


def lag_autoscaler(index):
    return autoscaler(app_name(index), kafka_signal(group_name(index), topic_name(index)))
