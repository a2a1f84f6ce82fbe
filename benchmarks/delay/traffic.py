"""A situation's records. Every policy's group reads the same topic."""

import collections
import random
import time

FIRST_OFFSET = 1
"""Each partition has one older record, for the groups' first commits."""


def arrivals(situation, seed):
    """(time, partition) for each record, in order."""
    chance, partitions = random.Random(f"{seed} {situation.name}"), range(len(situation.weights))
    found = [(0.0, number % len(partitions)) for number in range(situation.burst)]
    for second in range(situation.length):
        rate, within = situation.rate(second + 0.5), 0.0
        while rate and (within := within + chance.expovariate(rate)) < 1:
            found.append((second + within, chance.choices(partitions, situation.weights)[0]))
    return found


class Clock:
    """Seconds from the start of the situations. It stands at 0 until then."""

    start = None

    def __call__(self):
        return 0.0 if self.start is None else time.monotonic() - self.start


class Traffic:
    def __init__(self, situation, seed, producer):
        self.situation = situation
        self.topic = f"records-{situation.name}"
        self.sent = [[] for _ in situation.weights]
        """For each partition, when each record was sent."""
        self._producer = producer
        self._due = collections.deque(arrivals(situation, seed))

    def send_older_records(self):
        for partition in range(len(self.sent)):
            self._send(partition)

    def send_due(self, now):
        while self._due and self._due[0][0] <= now:
            _, partition = self._due.popleft()
            self.sent[partition].append(now)
            self._send(partition)

    def each_second(self):
        counts = collections.Counter(int(at) for times in self.sent for at in times)
        return [counts[second] for second in range(self.situation.length)]

    def _send(self, partition):
        self._producer.produce(self.topic, b"x" * 100, partition=partition, on_delivery=_raise_failure)


def _raise_failure(error, _):
    if error:
        raise RuntimeError(f"a record was not sent: {error}")
