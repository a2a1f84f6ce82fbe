"""The baseline for sweeping: read commits, ends and log starts every 2 s, and add up each group's lag.

Usage: python -m benchmarks.bare_sweep BOOTSTRAP GROUPS
"""

import gc
import sys
import time

from benchmarks.layout import SWEEP_SECONDS, TOPICS, group_name, topic_name
from benchmarks.wire import Wire

CLIENT_ID = "bare-sweep"


def main(bootstrap, groups):
    wire = Wire(bootstrap, CLIENT_ID)
    coordinators = wire.coordinators([group_name(index) for index in range(int(groups))])
    leaders = wire.leaders([topic_name(index) for index in range(TOPICS)])
    gc.disable()  # a sweep makes no cycles, and the baseline should be a hard one
    while True:
        commits, ends, starts = wire.commits(coordinators), wire.offsets(leaders, -1), wire.offsets(leaders, -2)
        lags = [sum(ends[key] - max(at, starts[key]) for key, at in own.items()) for own in commits.values()]
        print("lag", sum(lags), flush=True)
        time.sleep(SWEEP_SECONDS - time.monotonic() % SWEEP_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
