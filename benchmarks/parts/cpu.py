"""The adapter's CPU with no requests, and with the controller's."""

import time

from benchmarks.parts.rest import bare_loop
from benchmarks.report import Row
from benchmarks.rig import MANAGER
from benchmarks.usage import cpu_seconds


def _cores(rig, seconds, *names):
    pids = [rig.pid(name) for name in names]
    before, began = [cpu_seconds(pid) for pid in pids], time.monotonic()
    time.sleep(seconds)
    return [(cpu_seconds(pid) - used) / (time.monotonic() - began) for pid, used in zip(pids, before, strict=True)]


def measure(rig):
    with rig.without(MANAGER):
        asked, controller = _cores(rig, 10, "adapter", "controller")
        with rig.without("controller"), rig.running(bare_loop(rig)):
            alone, bare = _cores(rig, 30, "adapter", "bare-sweep")  # as long as the slowest of the periodic reads
    yield Row("Adapter's CPU, no requests", alone, "cores", bare, ("<", 0.3) if rig.large else None, grows=True)
    yield Row("Adapter's CPU, with the controller asking", asked, "cores", bare)
    yield Row("Controller's CPU at rest", controller, "cores")
