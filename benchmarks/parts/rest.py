"""A minute in which nothing changes: Kafka's traffic, and the writes."""

import sys
import time

from benchmarks import bare_sweep, layout
from benchmarks.brokers import COUNTED
from benchmarks.report import Row
from weir_cli.sandbox.processes import Server

CONFIG_TOPIC = "_connect-config"
_SECONDS = 60
_OFFSET_FETCH = 9


def bare_loop(rig):
    command = [sys.executable, "-m", "benchmarks.bare_sweep", rig.brokers.bootstrap(COUNTED), str(rig.size)]
    return Server("bare-sweep", command, rig.processes.will_log("bare-sweep", "lag"))


def measure(rig):
    wire, brokers = rig.brokers.wire(), rig.brokers.brokers

    def connect_writes():
        return sum(wire.offsets(wire.leaders([CONFIG_TOPIC]), -1).values())

    with rig.connector("resting"), rig.running(bare_loop(rig)):
        rig.settle()
        before, kube_before, connect_before = rig.brokers.counters(), len(rig.writes()), connect_writes()
        began, connections = time.monotonic(), 0
        while time.monotonic() - began < _SECONDS:
            time.sleep(0.5)
            after = rig.brokers.counters()
            connections = max(connections, *(after["weir"][f"connections:{broker}"] for broker in brokers))
        seconds = time.monotonic() - began
        kube, connect = len(rig.writes()) - kube_before, connect_writes() - connect_before
    weir, bare = (after[client] - before[client] for client in ("weir", bare_sweep.CLIENT_ID))
    # After a restart, a broker coordinates no group until the leaders are rebalanced.
    coordinators = [n for n in brokers if bare[f"api:{_OFFSET_FETCH}:{n}"]]

    def requests_a_sweep(counts):
        # Neither late sweeps nor split ones may flatter the figure.
        sweeps = min(seconds / layout.SWEEP_SECONDS, *(counts[f"api:{_OFFSET_FETCH}:{n}"] for n in coordinators))
        return max(counts[f"requests:{broker}"] for broker in brokers) / sweeps

    yield Row("Kafka requests a sweep, busiest broker", requests_a_sweep(weir), "", requests_a_sweep(bare), ("<=", 4))
    bare_connections = max(after[bare_sweep.CLIENT_ID][f"connections:{broker}"] for broker in brokers)
    yield Row("Kafka connections, busiest broker", connections, "", bare_connections, ("<=", 2))
    rate, bare_rate = (counts["bytes"] / seconds / 1000 for counts in (weir, bare))
    yield Row("Kafka traffic", rate, "KB/s", bare_rate, ("<=", bare_rate), grows=True)
    yield Row("Writes to Kubernetes in a minute at rest", kube, target=("<=", 0))
    yield Row("Writes to Connect in a minute at rest", connect, target=("<=", 0))
