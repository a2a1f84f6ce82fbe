"""One replica: a librdkafka consumer on a thread, with the library's own heartbeat and fetch settings."""

import time

from confluent_kafka import Consumer, KafkaError, KafkaException

from weir_cli.sandbox.cache import progress

_CATCH_UP = 0.1
"""A thread that wakes late makes up this many seconds, so that a busy machine does not change its speed."""


def consume(bootstrap, trial, stop):
    """Works until `stop`, then commits and leaves the group."""
    situation = trial.situation
    settings = {
        "bootstrap.servers": bootstrap,
        "group.id": trial.group,
        "auto.offset.reset": "earliest",
        "auto.commit.interval.ms": round(situation.commit_interval * 1000),
        "enable.auto.offset.store": False,
        "log_level": 3,
    }
    if situation.assignor == "uniform":
        settings |= {"group.protocol": "consumer", "group.remote.assignor": "uniform"}
    else:
        settings |= {"partition.assignment.strategy": situation.assignor}
    consumer = Consumer(settings)
    try:
        consumer.subscribe([trial.traffic.topic])
        _work(consumer, trial, stop)
    finally:
        consumer.close()


def _work(consumer, trial, stop):
    overslept = 0.0
    while not stop.is_set():
        asked = time.monotonic()
        record = consumer.poll(0.5)
        if record is None:
            overslept = 0.0
        elif record.error():
            progress(f"{trial.name}: {record.error().str()}")
        else:
            now, begun = trial.clock(), time.monotonic()
            trial.begin(record.partition(), record.offset(), now)
            due = (asked - overslept if begun - asked < 0.01 else begun) + 1 / trial.situation.speed(now)
            time.sleep(max(0, due - begun))
            _finish(consumer, record)
            overslept = min(time.monotonic() - due, _CATCH_UP)


def _finish(consumer, record):
    try:
        consumer.store_offsets(record)
    except KafkaException as error:
        if error.args[0].code() != KafkaError._STATE:  # the partition was lost, and its next owner repeats the record
            raise
