"""Records that keep arriving, and being read, while a test looks on."""

import contextlib
import itertools
import math
import threading
import time

from confluent_kafka import KafkaException, TopicPartition


@contextlib.contextmanager
def flowing(kafka, topic, rate, partitions=None):
    """`rate` is records a second, dealt in turn to `partitions`."""
    targets, stop = partitions or kafka.partitions(topic), threading.Event()

    def produce():
        producer, turns, previous, owed = kafka.producer(), itertools.count(), time.monotonic(), 0.0
        while not stop.wait(0.1):
            now = time.monotonic()
            whole, owed = divmod(owed + rate * (now - previous), 1)
            previous = now
            for turn in itertools.islice(turns, int(whole)):
                producer.produce(topic, b"record", partition=targets[turn % len(targets)])
            producer.poll(0)
        producer.flush(10)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def consuming(team, topic, group, pace, stuck=None):
    """One real consumer for each replica of `app`, for what the pod runner's consumers cannot show.

    `pace(count)` is the records a second of each. Partition `stuck` is never read.
    """
    members, stop = [], threading.Event()

    def consume(leave):
        settings = {"heartbeat.interval.ms": 500, "max.partition.fetch.bytes": 2000, "queued.min.messages": 100}
        consumer = team.kafka.consumer(group, settings | {"fetch.wait.max.ms": 100, "fetch.queue.backoff.ms": 50})
        consumer.subscribe([topic])
        while not leave.is_set():
            consumer.pause([held for held in consumer.assignment() if held.partition == stuck])
            started, rate = time.monotonic(), pace(len(members) or 1)
            records = [
                r for r in consumer.consume(math.ceil(rate / 2), 0.4) if r.partition() != stuck and not r.error()
            ]
            leave.wait(started + len(records) / rate - time.monotonic())
            if ends := {record.partition(): record.offset() + 1 for record in records}:
                with contextlib.suppress(KafkaException):  # a rebalance
                    consumer.commit(offsets=[TopicPartition(topic, *end) for end in ends.items()], asynchronous=False)
        consumer.close()

    def resize(count):
        while len(members) < count:
            leave = threading.Event()
            members.append((leave, threading.Thread(target=consume, args=[leave])))
            members[-1][1].start()
        while len(members) > count:
            leave, thread = members.pop()
            leave.set()
            thread.join()

    def follow():
        try:
            while not stop.wait(0.5):
                resize(team.replicas())
        finally:
            resize(0)

    follower = threading.Thread(target=follow)
    follower.start()
    try:
        yield
    finally:
        stop.set()
        follower.join()
