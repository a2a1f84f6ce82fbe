"""Play one wave to real consumers under maxDelay and under lag thresholds, side by side on one topic.

Time runs 7.5 times as fast as in production: the HPA looks every 2 s in place of 15, a record is late after 8 s in
place of 60, and every window and period of each policy's default `behavior` is shortened likewise.
"""

import argparse
import bisect
import math
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from confluent_kafka import Consumer, TopicPartition

from benchmarks.brokers import retry
from controller.decide.behavior import hpa_behavior
from weir_cli.sandbox import records, workloads
from weir_cli.sandbox.cache import progress
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox
from weir_core.resources.autoscaler import AutoscalerSpec

_SPEED = 7.5
_MAX_DELAY = 60 / _SPEED
_PARTITIONS = 24
_REPLICA_RATE = 100
_BASE, _PEAK = 60, 520
_NAMESPACE = _TOPIC = "wave"
_TICK = 0.2
_TARGETS = {
    "maxDelay": {"maxDelay": f"{_MAX_DELAY:g}s"},
    **{f"lag of {lag} each": {"averageValue": lag} for lag in (200, 400)},
}


@dataclass
class _Group:
    name: str
    offsets: Consumer
    committed: list[int] = field(default_factory=lambda: [0] * _PARTITIONS)
    replicas: int = 1
    replica_seconds: float = 0.0
    rescales: int = 0
    late: int = 0

    def read_commits(self, sent_by, now):
        """`sent_by` has each record's time. Records are dealt in turn, so a number tells partition and offset."""
        overdue = bisect.bisect_left(sent_by, now - _MAX_DELAY)
        for found in self.offsets.committed([TopicPartition(_TOPIC, p) for p in range(_PARTITIONS)], timeout=10):
            old, new = self.committed[found.partition], max(found.offset, self.committed[found.partition])
            self.late += max(0, min(new, math.ceil((overdue - found.partition) / _PARTITIONS)) - old)
            self.committed[found.partition] = new


def _rate(seconds, period):
    return _BASE + (_PEAK - _BASE) * math.sin(math.pi * seconds / period) ** 2


def _autoscaler(name, target):
    signal = {"name": "backlog", "connectionRef": {"name": "kafka"}, "target": target}
    signal["kafka"] = {"consumerGroup": name, "topics": [_TOPIC]}
    spec = {"scaleTargetRef": {"name": name}, "maxReplicas": 12, "signals": [signal]}
    behavior = hpa_behavior(AutoscalerSpec.parse(spec), ()) or {"scaleDown": {"stabilizationWindowSeconds": 300}}
    for rules in behavior.values():
        rules["stabilizationWindowSeconds"] = round(rules.get("stabilizationWindowSeconds", 0) / _SPEED)
        if policies := rules.get("policies"):
            rules["policies"] = [p | {"periodSeconds": math.ceil(p["periodSeconds"] / _SPEED)} for p in policies]
    behavior.setdefault("scaleUp", {"policies": [_policy("Pods", 4), _policy("Percent", 100)]})
    return _resource("Autoscaler", name, spec | {"behavior": behavior})


def _policy(kind, value):
    return {"type": kind, "value": value, "periodSeconds": 2}


def _resource(kind, name, spec):
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def _set_up(kube, bootstrap):
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": _NAMESPACE}})
    connection = {"kafka": {"bootstrapServers": [bootstrap]}, "refreshInterval": "1s"}
    kube.apply(_resource("Connection", "kafka", connection), _NAMESPACE)
    groups = {}
    for index, (policy, target) in enumerate(_TARGETS.items()):
        name = f"group-{index}"
        kube.apply(
            workloads.deployment(name, 1, workloads.consumer_annotations(_TOPIC, name, _REPLICA_RATE)), _NAMESPACE
        )
        kube.apply(_autoscaler(name, target), _NAMESPACE)
        groups[policy] = _Group(name, Consumer({"bootstrap.servers": bootstrap, "group.id": name, "log_level": 2}))
    return groups


def _play(kube, send, groups, period, waves):
    """Returns how many records were sent. It goes on until each of them is late or committed."""
    sent_by = [math.inf] * _PARTITIONS
    send(_PARTITIONS)  # for the first commits

    def committed():
        for group in groups:
            group.read_commits(sent_by, 0)
        return all(sum(group.committed) == _PARTITIONS for group in groups)

    retry(committed, pause=1)
    sent_by = [0.0] * _PARTITIONS
    start, previous, owed = time.monotonic(), 0.0, 0.0
    while (now := time.monotonic() - start) < period * waves + _MAX_DELAY:
        playing = now < period * waves
        whole, owed = divmod(owed + playing * _rate(now, period) * (now - previous), 1)
        send(int(whole))
        sent_by += [now] * int(whole)
        counts = {it["metadata"]["name"]: it["spec"]["replicas"] for it in kube.items("Deployment", _NAMESPACE)}
        for group in groups:
            group.read_commits(sent_by, time.monotonic() - start)
            if playing:
                group.replica_seconds += group.replicas * (now - previous)
                group.rescales += counts[group.name] != group.replicas
                group.replicas = counts[group.name]
        if now // 10 != previous // 10:
            seen = ", ".join(f"{g.replicas} replicas and lag {len(sent_by) - sum(g.committed)}" for g in groups)
            progress(f"{now:4.0f} s, {_rate(now, period):.0f} records/s: {seen}")
        previous = now
        time.sleep(_TICK)
    for group in groups:
        group.late += len(sent_by) - sum(group.committed)
    return len(sent_by)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.delay", description=__doc__)
    parser.add_argument("--period", type=float, default=180, help="seconds that one wave takes")
    parser.add_argument("--waves", type=int, default=2)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="weir-delay-") as directory,
        Sandbox(Path(directory), SandboxOptions(without=("connect", "prometheus"))) as sandbox,
    ):
        kube, bootstrap = sandbox.control_plane.client(), sandbox.kafka.bootstrap()
        records.create_topic(bootstrap, _TOPIC, _PARTITIONS)
        groups = _set_up(kube, bootstrap)
        with records.producing(bootstrap, _TOPIC, _PARTITIONS) as send:
            sent = _play(kube, send, list(groups.values()), options.period, options.waves)
        for group in groups.values():
            group.offsets.close()
    floor = sum(max(1, _rate(s, options.period) / _REPLICA_RATE) for s in range(round(options.period * options.waves)))
    print("| Policy | Replica-hours | Times the floor | Late records | Rescales |\n|---|---|---|---|---|")
    for policy, group in groups.items():
        cost = f"{group.replica_seconds / 3600:.3f} | {group.replica_seconds / floor:.2f}"
        print(f"| {policy} | {cost} | {group.late / sent:.2%} | {group.rescales} |")


if __name__ == "__main__":
    main()
