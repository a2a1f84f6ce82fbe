"""`weir report` on many Autoscalers, against a Prometheus with its default query limits."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.backfill import Backfilled, encoded_labels, encoded_samples
from weir_core.duration import format_time, parse_time

START = int(parse_time("2024-03-01T00:00:00Z"))
DAY, HALF_DAY, WEEK = 86_400, 43_200, 7 * 86_400
SAMPLES_A_WRITE = 48
# Each runs 10 replicas, at its maximum, for half of the day and 2 for the other half, when it is also late.
GAUGES = {
    "replicas": lambda at: 2 if at // HALF_DAY % 2 else 10,
    "at_max": lambda at: 1 - at // HALF_DAY % 2,
    "over_objective": lambda at: at // HALF_DAY % 2,
    "rescales_total": lambda at: at // HALF_DAY,
}


def fill(server, autoscalers, days, interval):
    """Two adapter pods, which are replaced each week."""
    for week in range(0, days * DAY, WEEK):
        heads = {gauge: [] for gauge in GAUGES}
        for index in range(2 * autoscalers):
            number, pod = divmod(index, 2)
            labels = {"namespace": f"ns-{number % 250}", "autoscaler": f"app-{number}", "instance": f"{week}-{pod}"}
            for gauge, own in heads.items():
                more = {"label_team": f"team-{number % 20}", "created": format_time(0) * (gauge == "rescales_total")}
                own.append(encoded_labels(labels | more | {"__name__": f"weir_autoscaler_{gauge}"}))
        times = range(week, min(week + WEEK, days * DAY), interval)
        for first in range(0, len(times), SAMPLES_A_WRITE):
            some = times[first : first + SAMPLES_A_WRITE]
            tails = {gauge: encoded_samples((START + at + 7, of(at)) for at in some) for gauge, of in GAUGES.items()}
            server.send(head + tails[gauge] for gauge, own in heads.items() for head in own)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--autoscalers", type=int, default=5000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--interval", type=int, default=900, help="the seconds between two scrapes")
    parser.add_argument("--step", default="15m", help="by default the one that 5,000 Autoscalers over 30 days get")
    given = parser.parse_args()
    # Compacting a month into blocks would take longer than all the rest.
    flags = [f"--storage.tsdb.{end}-block-duration=1y" for end in ("min", "max")]
    with tempfile.TemporaryDirectory() as folder, Backfilled(Path(folder), *flags) as server:
        fill(server, given.autoscalers, given.days, given.interval)
        command = [sys.executable, "-m", "weir_cli", "report", "--prometheus", server.url, "--by=team", "-o", "json"]
        command += [
            f"--step={given.step}",
            f"--since={given.days}d",
            f"--until={format_time(START + given.days * DAY)}",
        ]
        began = time.monotonic()
        report = json.loads(subprocess.check_output(command))
        seconds, memory = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    hours = given.autoscalers * given.days * 24
    expected = {
        "replicaHours": 6 * hours,
        "savedReplicaHours": 4 * hours,
        "overObjectiveHours": hours / 2,
        "atMaximumHours": hours / 2,
        "rescales": given.autoscalers * (2 * given.days - 1),
    }
    found = {name: report["total"][name] for name in expected}
    print(f"{seconds:.0f} s and {memory} MiB, in steps of {report['stepSeconds']} s: {found}")
    if found != expected:
        sys.exit(f"expected {expected}")


if __name__ == "__main__":
    main()
