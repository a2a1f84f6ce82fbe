"""A real sink connector on a worker of its own. Its tasks write down when they begin each record."""

import time

from benchmarks.delay.systems.kafka import FIRST_OFFSET
from weir_cli.sandbox.connect import ConnectClient

# Kafka's defaults, which the sandbox shortens.
_WORKER = ("heartbeat.interval.ms=3000", "consumer.heartbeat.interval.ms=3000", "consumer.session.timeout.ms=45000")


def start_worker(sandbox, situation):
    sandbox.start("connect", *_WORKER, f"offset.flush.interval.ms={round(situation.commit_interval * 1000)}")


class Sink:
    def __init__(self, sandbox, trial):
        self._connect, self._trial = ConnectClient(sandbox.connect_url()), trial
        self._file, self._position = sandbox.folder.state / f"{trial.name}.progress", 0

    def create(self):
        trial, situation = self._trial, self._trial.situation
        self._file.touch()
        config = {"progress.file": str(self._file)}
        self._connect.create_sink(trial.name, trial.traffic.topic, situation.start_count, situation.speed(0), config)

    def look(self):
        trial = self._trial
        trial.set_count(int(self._connect.config(trial.name)["tasks.max"]))
        trial.ready = self._connect.running_tasks(trial.name)
        lines, newline, _ = self._file.read_bytes()[self._position :].rpartition(b"\n")
        self._position += len(lines + newline)
        start = time.time() - trial.clock()
        for line in lines.splitlines():
            partition, offset, milliseconds = map(int, line.split())
            trial.begin(partition, offset - FIRST_OFFSET, milliseconds / 1000 - start)

    def delete(self):
        self._connect.delete(self._trial.name)
