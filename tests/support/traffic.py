"""Records that keep arriving while a test looks on."""

import contextlib
import itertools
import threading
import time


class Traffic:
    """`rate` is records a second, dealt in turn to `partitions`. Both may be changed while it runs."""

    def __init__(self, rate, partitions):
        self.rate, self.partitions = rate, list(partitions)


@contextlib.contextmanager
def flowing(kafka, topic, rate, partitions=None):
    traffic, stop = Traffic(rate, partitions or kafka.partitions(topic)), threading.Event()

    def produce():
        producer, turns, previous, owed = kafka.producer(), itertools.count(), time.monotonic(), 0.0
        while not stop.wait(0.1):
            now = time.monotonic()
            whole, owed = divmod(owed + traffic.rate * (now - previous), 1)
            previous, targets = now, traffic.partitions
            for turn in itertools.islice(turns, int(whole)):
                producer.produce(topic, b"record", partition=targets[turn % len(targets)])
            producer.poll(0)
        producer.flush(10)

    thread = threading.Thread(target=produce)
    thread.start()
    try:
        yield traffic
    finally:
        stop.set()
        thread.join()
