"""Three brokers, whose topics and commits are made once and kept."""

import itertools
import shutil
import sys
import time
import uuid

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

from benchmarks import layout
from benchmarks.relay import read_counters
from benchmarks.wire import Wire
from weir_cli.sandbox.cache import progress
from weir_cli.sandbox.kafka import KafkaCluster
from weir_cli.sandbox.kafka_config import KafkaOptions, Listener
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Server

COUNTED = "COUNTED"
"""The listener that advertises the relay."""

_KEPT = {"log.retention.ms": -1, "offsets.retention.minutes": 10 * 365 * 24 * 60}
_OPTIONS = KafkaOptions(brokers=3, listeners=[Listener(COUNTED, proxied=True)], heap="1g", properties=_KEPT)


def retry(action, seconds=120, pause=0.2):
    """The first true result of `action`. An OSError from it means "not yet"."""
    deadline, cause = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if result := action():
                return result
        except OSError as error:
            cause = error
        time.sleep(pause)
    raise TimeoutError(f"gave up on {action.__qualname__} after {seconds} s") from cause


class Brokers(KafkaCluster):
    def __init__(self, directory):
        super().__init__(directory, _OPTIONS)
        self._complete = self.processes.directory / "data-complete"

    def up(self):
        if not self._complete.exists():
            shutil.rmtree(self.processes.directory / "kafka", ignore_errors=True)
        self.start()
        pairs = [f"{self.advertised_port(n, COUNTED)}:{self.port(n, COUNTED)}" for n in self.brokers]
        command = [sys.executable, "-m", "benchmarks.relay", str(self._counters_port), *pairs]
        self.processes.start(Server("relay", command, lambda: self.counters() is not None))
        if not self._complete.exists():
            self._fill()
            self._complete.touch()
        wire = self.wire()
        retry(lambda: wire.offsets(wire.leaders([layout.topic_name(n) for n in range(layout.TOPICS)]), -1))
        retry(lambda: wire.commits(wire.coordinators([layout.group_name(n) for n in range(50)])))

    def counters(self):
        return read_counters(self._counters_port)

    def wire(self):
        return Wire(self.bootstrap(), "benchmark")

    def settings(self):
        return {"bootstrap.servers": self.bootstrap(), "log_level": 2}

    def create_topics(self, names, partitions):
        """One replica each: followers would only take the cores from what is measured."""
        admin, wire = AdminClient(self.settings()), self.wire()
        for done in admin.create_topics([NewTopic(name, partitions, 1) for name in names]).values():
            done.result(120)
        retry(lambda: wire.offsets(wire.leaders(names), -1))

    def scratch_topic(self, partitions):
        name = f"scratch-{uuid.uuid4().hex[:8]}"
        self.create_topics([name], partitions)
        return name

    def delete_topic(self, name):
        admin = AdminClient(self.settings())
        admin.delete_topics([name])[name].result(60)

    def commit(self, commits):
        """`commits` is {group: (topic, {partition: offset})}."""
        wire = self.wire()
        for address, groups in retry(lambda: wire.coordinators(list(commits))).items():
            for group in groups:
                wire.commit(address, group, *commits[group])

    @property
    def _counters_port(self):
        return Ports(self.processes.directory)["relay"]

    def _fill(self):
        progress("Making the topics, records and commits, which later runs reuse")
        topics, partitions = [layout.topic_name(n) for n in range(layout.TOPICS)], range(layout.PARTITIONS)
        for start in range(0, len(topics), 100):
            self.create_topics(topics[start : start + 100], layout.PARTITIONS)
        batching = {"enable.idempotence": True, "linger.ms": 100, "queue.buffering.max.messages": 2_000_000}
        producer = Producer(self.settings() | batching)
        producer.list_topics(timeout=60)
        for count, value in ((layout.READ, b""), (layout.RECORDS, b"x" * 100)):
            for topic, partition, _ in itertools.product(topics, partitions, range(count)):
                producer.produce(topic, value, partition=partition)
            if producer.flush(300):
                raise TimeoutError("Kafka did not take the records")
        self.commit(
            {
                layout.group_name(n): (layout.topic_name(n), dict.fromkeys(partitions, layout.committed(n)))
                for n in range(max(layout.SIZES.values()))
            }
        )
