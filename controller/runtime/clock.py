"""The time as a plan sees it."""

import math


class Clock:
    """The time, and the earliest moment at which a question put to it gets another answer."""

    def __init__(self, now: float) -> None:
        self.now = now
        self.next = math.inf

    def reached(self, moment: float) -> bool:
        if moment > self.now:
            self.next = min(self.next, moment)
        return moment <= self.now
