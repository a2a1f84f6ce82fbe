"""One situation under one policy: what is applied for it, and what is seen of it."""

import threading

from benchmarks.delay.situations import MAX_REPLICAS, POLICIES
from benchmarks.delay.traffic import FIRST_OFFSET
from weir_cli.sandbox import workloads


def resource(kind, name, spec):
    return {"apiVersion": "weir.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


class Trial:
    def __init__(self, traffic, policy, clock):
        self.traffic, self.situation, self.policy, self.clock = traffic, traffic.situation, policy, clock
        self.name = f"{self.situation.name}-{policy.lower()}"
        self.group = f"connect-{self.name}" if self.situation.sink else self.name
        self.begun = [[] for _ in traffic.sent]
        """For each partition, when each record was first begun."""
        self.counts = [(0.0, self.situation.start_count)]
        """(time, count), at the start and at each rescale."""
        self.ready = 0
        self.timeline = []
        self._lock = threading.Lock()

    def deployment(self):
        return workloads.deployment(self.name, self.situation.start_count, {workloads.HOLD: "true"})

    def autoscaler(self):
        signal = {"name": "backlog", "target": POLICIES[self.policy], "kafka": {}}
        spec = {"minReplicas": min(1, self.situation.start_count), "maxReplicas": MAX_REPLICAS, "signals": [signal]}
        if self.situation.sink:
            spec["connector"] = {"connectionRef": {"name": "connect"}, "name": self.name}
        else:
            spec["scaleTargetRef"] = {"name": self.name}
            signal["connectionRef"] = {"name": "kafka"}
            signal["kafka"] = {"consumerGroup": self.group, "topics": [self.traffic.topic]}
        return resource("Autoscaler", self.name, spec)

    def begin(self, partition, offset, now):
        with self._lock:
            begun, number = self.begun[partition], offset - FIRST_OFFSET
            if number > len(begun):
                raise RuntimeError(f"{self.name} skipped a record of partition {partition}")
            if number == len(begun):
                begun.append(now)

    def set_count(self, count):
        if count != self.counts[-1][1] and (now := self.clock()) < self.situation.length:
            self.counts.append((now, count))

    def note(self, members, reading, status):
        """Adds a row to the timeline."""
        now = self.clock()
        waiting = [sent[len(begun) :] for sent, begun in zip(self.traffic.sent, self.begun, strict=True)]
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
