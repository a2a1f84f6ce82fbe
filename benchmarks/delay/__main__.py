"""Play situations to real workers in real time, under maxDelay and under a threshold, side by side."""

import argparse
import contextlib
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
from benchmarks.delay.situations import POLICIES, SYNC_PERIOD, situations_of
from benchmarks.delay.systems import SYSTEMS
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.kafka_config import KafkaOptions
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

_BROKER = KafkaOptions(
    properties={
        # Kafka's defaults, which the sandbox shortens.
        "group.consumer.heartbeat.interval.ms": 5000,
        "group.initial.rebalance.delay.ms": 3000,
        "group.share.max.record.lock.duration.ms": 120_000,  # for the records that take a minute
    }
)


def _among(names):
    def parse(text):
        if unknown := [name for name in text.split(",") if name not in names]:
            raise argparse.ArgumentTypeError(f"there is no {unknown[0]!r}; choose from {', '.join(names)}")
        return [name for name in names if name in text.split(",")]

    return {"type": parse, "default": ",".join(names), "help": "joined by commas: %(default)s"}


def _options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.delay", description=__doc__)
    parser.add_argument("--systems", **_among(SYSTEMS))
    letters = sorted({situation.name for system in SYSTEMS for situation in situations_of(system)})
    parser.add_argument("--only", metavar="SITUATIONS", **_among(letters))
    parser.add_argument("--policy", choices=POLICIES, help="play this one alone")
    parser.add_argument("--seed", type=int, default=1, help="sets the arrivals, and their phase to the HPA's period")
    parser.add_argument("--seconds", type=int, help="cut each situation short, to try the benchmark itself")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="for each system's results, the timelines and Weir's logs"
    )
    options = parser.parse_args()
    options.situations = [
        dataclasses.replace(it, length=min(it.length, options.seconds or it.length))
        for system in options.systems
        for it in situations_of(system)
        if it.name in options.only
    ]
    if not options.situations:
        parser.error("--only: these systems have none of those situations")
    if options.seconds is not None and options.seconds < 1:
        parser.error("--seconds: must be at least 1")
    return options


def _sandbox(directory):
    sandbox = Sandbox(directory, SandboxOptions(sync_period=f"{SYNC_PERIOD}s", without=("prometheus", "connect")))
    sandbox.kafka = KafkaCluster(sandbox.folder.state, _BROKER, sandbox.processes)
    return sandbox


def _results(play, system, options, seconds, cores):
    figures, played = {}, [situation.name for situation in situations_of(system)]
    for trial in (it for it in play.trials if it.situation.system == system):
        simulated = predicted(trial.situation, trial.policy, trial.traffic.each_second(), phase(options.seed))
        figures.setdefault(trial.situation.name, {})[trial.policy] = score.figures(trial) | {"simulated": simulated}
    return {
        "system": system,
        "seed": options.seed,
        "phase": phase(options.seed),
        "cutAt": options.seconds,
        "seconds": seconds,
        "machine": {
            "cores": os.cpu_count(),
            "meanLoad": statistics.mean(play.loads),
            "highestLoad": max(play.loads),
            "benchmarkCores": cores,
        },
        "means": score.means(figures, played),
        "targets": score.targets(figures, played) + score.predictions(figures),
        "situations": {
            traffic.situation.name: {
                "title": traffic.situation.title,
                "floor": score.floor(traffic.situation),
                "policies": figures[traffic.situation.name],
                "arrivals": traffic.each_second(),
            }
            for traffic in play.traffic
            if traffic.situation.system == system
        },
    }


def _keep(out, name, sandbox, play):
    for server in ("adapter", "controller"):
        (out / f"{name}-{server}.log").write_text(sandbox.log(server))
    for trial in play.trials:
        rows = "".join(json.dumps(row) + "\n" for row in trial.timeline)
        (out / f"{trial.situation.label}-{trial.policy}.jsonl").write_text(rows)


def _play(name, situations, options):
    started, used = time.monotonic(), time.process_time()
    with contextlib.ExitStack() as stack:
        directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="weir-delay-"))
        sandbox = stack.enter_context(_sandbox(Path(directory)))
        systems = {it: SYSTEMS[it](sandbox, stack) for it in dict.fromkeys(it.system for it in situations)}
        play = Play(sandbox, systems, situations, [options.policy] if options.policy else POLICIES, options.seed)
        try:
            play.run()
        finally:
            if options.out:
                _keep(options.out, name, sandbox, play)
        seconds = time.monotonic() - started
        for system in systems:
            results = _results(play, system, options, seconds, (time.process_time() - used) / seconds)
            if options.out:
                (options.out / f"{system}.json").write_text(json.dumps(results) + "\n")
            print(report.markdown(results), end="\n\n", flush=True)


def main():
    options = _options()
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # each consumer opens about ten
    # Together they would need more than two cores.
    for name, of_kafka in (("kafka", True), ("queues", False)):
        if situations := [it for it in options.situations if (it.system == "kafka") == of_kafka]:
            _play(name, situations, options)


if __name__ == "__main__":
    main()
