"""One replica: a thread that works at the situation's speed, through its system's own client library."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

_CATCH_UP = 0.1
"""A thread that wakes late makes up this many seconds, so that a busy machine does not change its speed."""


class Message(NamedTuple):
    partition: int
    number: int
    """Its place among the situation's records in that partition."""
    receipt: object


class Worker(Protocol):
    def take(self) -> Sequence[Message]:
        """Waits for a second at most."""

    def acknowledge(self, receipts: Sequence[object]) -> None: ...

    def close(self) -> None: ...


def work(worker, trial, stop):
    """Until `stop`. It then finishes what it has taken, and the time for that is added to the trial's cost."""
    situation, clock = trial.situation, trial.clock
    due, done, acknowledged = -math.inf, [], clock()
    try:
        while not stop.is_set():
            for message in worker.take():
                now = clock()
                sent = trial.begin(message.partition, message.number, now)
                due = max(due, sent, now - _CATCH_UP) + 1 / situation.speed(now)
                if stop.wait(due - now):
                    trial.add_overtime(clock(), due)
                    time.sleep(max(0, due - clock()))
                done.append(message.receipt)
            if done and clock() - acknowledged >= situation.ack_interval:
                worker.acknowledge(done)
                done, acknowledged = [], clock()
        if done:
            worker.acknowledge(done)
    finally:
        worker.close()
