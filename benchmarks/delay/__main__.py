"""Play situations to real consumers in real time, under maxDelay and under a lag threshold, side by side."""

import argparse
import dataclasses
import json
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.delay import report, score
from benchmarks.delay.play import Play, phase
from benchmarks.delay.predict import predicted
from benchmarks.delay.situations import POLICIES, SITUATIONS, SYNC_PERIOD
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.kafka_config import KafkaOptions
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

# Kafka's defaults, which the sandbox shortens.
_BROKER = KafkaOptions(
    properties={"group.consumer.heartbeat.interval.ms": 5000, "group.initial.rebalance.delay.ms": 3000}
)


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.delay", description=__doc__)
    parser.add_argument("--only", default=",".join(SITUATIONS), help="situations, joined by commas: %(default)s")
    parser.add_argument("--policy", choices=POLICIES, help="play this one alone")
    parser.add_argument("--seed", type=int, default=1, help="sets the arrivals, and their phase to the HPA's period")
    parser.add_argument("--seconds", type=int, help="cut each situation short, to try the benchmark itself")
    parser.add_argument("--out", type=Path, metavar="DIR", help="for results.json, the timelines and Weir's logs")
    options = parser.parse_args()
    options.only = sorted(set(options.only.split(",")))
    if unknown := [name for name in options.only if name not in SITUATIONS]:
        parser.error(f"--only: there is no situation {unknown[0]!r}; choose from {', '.join(SITUATIONS)}")
    if options.seconds is not None and options.seconds < 1:
        parser.error("--seconds: must be at least 1")
    return options


def _sandbox(directory):
    sandbox = Sandbox(directory, SandboxOptions(sync_period=f"{SYNC_PERIOD}s", without=("prometheus", "connect")))
    sandbox.kafka = KafkaCluster(sandbox.folder.state, _BROKER, sandbox.processes)
    return sandbox


def _results(play, options, seconds):
    figures = {}
    for trial in play.trials:
        simulated = predicted(trial.situation, trial.policy, trial.traffic.each_second(), phase(options.seed))
        figures.setdefault(trial.situation.name, {})[trial.policy] = score.figures(trial) | {"simulated": simulated}
    return {
        "seed": options.seed,
        "phase": phase(options.seed),
        "cutAt": options.seconds,
        "seconds": seconds,
        "machine": {
            "cores": os.cpu_count(),
            "meanLoad": statistics.mean(play.loads),
            "highestLoad": max(play.loads),
            "benchmarkCores": time.process_time() / seconds,
        },
        "means": score.means(figures),
        "targets": score.targets(figures) + score.predictions(figures),
        "situations": {
            traffic.situation.name: {
                "title": traffic.situation.title,
                "floor": score.floor(traffic.situation),
                "policies": figures[traffic.situation.name],
                "arrivals": traffic.each_second(),
            }
            for traffic in play.traffic
        },
    }


def _keep(out, sandbox, play):
    for server in ("adapter", "controller"):
        (out / f"{server}.log").write_text(sandbox.log(server))
    for trial in play.trials:
        rows = "".join(json.dumps(row) + "\n" for row in trial.timeline)
        (out / f"{trial.situation.name}-{trial.policy}.jsonl").write_text(rows)


def main():
    options, started = _options(), time.monotonic()
    situations = [SITUATIONS[name] for name in options.only]
    if options.seconds:
        situations = [dataclasses.replace(it, length=min(it.length, options.seconds)) for it in situations]
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # each consumer opens about ten
    with (
        tempfile.TemporaryDirectory(prefix="weir-delay-") as directory,
        _sandbox(Path(directory)) as sandbox,
    ):
        play = Play(sandbox, situations, [options.policy] if options.policy else POLICIES, options.seed)
        try:
            play.run()
        finally:
            if options.out:
                _keep(options.out, sandbox, play)
    results = _results(play, options, time.monotonic() - started)
    if options.out:
        (options.out / "results.json").write_text(json.dumps(results) + "\n")
    print(report.markdown(results))


if __name__ == "__main__":
    main()
