"""One situation under one policy: what is applied for it, and what is seen of it."""

import math
import threading

from benchmarks.delay.situations import MAX_REPLICAS
from weir_cli.sandbox import workloads


def resource(kind, name, spec):
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


class Trial:
    def __init__(self, traffic, policy, clock):
        self.traffic, self.situation, self.policy, self.clock = traffic, traffic.situation, policy, clock
        self.name = f"{self.situation.label}-{policy.lower()}"
        self.group = f"connect-{self.name}" if self.situation.sink else self.name
        self.begun = [[] for _ in traffic.sent]
        """For each partition, when each record was first begun. Infinity marks one that later ones have passed."""
        self.counts = [(0.0, self.situation.start_count)]
        """(time, count), at the start and at each rescale."""
        self.overtime = 0.0
        """The seconds that workers have gone on for after their pods were deleted."""
        self.ready = 0
        self.workers = set()
        self._oldest = [0] * len(traffic.sent)
        self.timeline = []
        self._lock = threading.Lock()

    def deployment(self):
        return workloads.deployment(self.name, self.situation.start_count, {workloads.HOLD: "true"})

    def autoscaler(self):
        system = self.traffic.system
        signal = {"name": "backlog", "target": self.situation.target(self.policy), system.source: {}}
        spec = {"minReplicas": min(1, self.situation.start_count), "maxReplicas": MAX_REPLICAS, "signals": [signal]}
        if self.situation.sink:
            spec["connector"] = {"connectionRef": {"name": "connect"}, "name": self.name}
        else:
            spec["scaleTargetRef"] = {"name": self.name}
            signal |= {"connectionRef": {"name": self.situation.system}, system.source: system.query(self)}
        return resource("Autoscaler", self.name, spec)

    def begin(self, partition, number, now):
        """Returns when the record was sent."""
        with self._lock:
            begun = self.begun[partition]
            if number > len(begun) and self.situation.system == "kafka":
                raise RuntimeError(f"{self.name} skipped a record of partition {partition}")
            begun.extend([math.inf] * (number + 1 - len(begun)))
            begun[number] = min(begun[number], now)
        return self.traffic.sent[partition][number]

    def add_overtime(self, start, end):
        with self._lock:
            self.overtime += max(0, min(end, self.situation.length) - start)

    def set_count(self, count):
        if count != self.counts[-1][1] and (now := self.clock()) < self.situation.length:
            self.counts.append((now, count))

    def _waiting(self, partition):
        """When each record that nobody has begun was sent."""
        sent, begun, oldest = self.traffic.sent[partition], self.begun[partition].copy(), self._oldest[partition]
        passed = [number for number in range(oldest, len(begun)) if begun[number] == math.inf]
        self._oldest[partition] = min(passed, default=len(begun))
        return [sent[number] for number in passed] + sent[len(begun) :]

    def note(self, members, reading, status):
        """Adds a row to the timeline."""
        now = self.clock()
        waiting = [self._waiting(partition) for partition in range(len(self.begun))]
        self.timeline.append(
            {
                "time": round(now, 1),
                "count": self.counts[-1][1],
                "ready": self.ready,
                "members": members,
                "waiting": sum(map(len, waiting)),
                "oldestWait": round(max((now - times[0] for times in waiting if times), default=0), 1),
                "signal": next(iter(reading.get("signals") or ()), None),
                "learned": status.get("learned"),
                "conditions": {it["type"]: f"{it['status']}/{it['reason']}" for it in status.get("conditions", ())},
            }
        )
