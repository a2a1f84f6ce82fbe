"""A situation's records. Every policy's group reads the same ones."""

import collections
import random
import time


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
    def __init__(self, situation, seed, system):
        self.situation, self.system = situation, system
        self.topic = f"records-{situation.label}"
        self.sent = [[] for _ in situation.weights]
        """For each partition, when each record was sent."""
        self._due = collections.deque(arrivals(situation, seed))

    def send_due(self, now):
        records = []
        while self._due and self._due[0][0] <= now:
            _, partition = self._due.popleft()
            records.append((partition, len(self.sent[partition])))
            self.sent[partition].append(now)
        if records:
            self.system.send(self.topic, records)

    def each_second(self):
        counts = collections.Counter(int(at) for times in self.sent for at in times)
        return [counts[second] for second in range(self.situation.length)]
