"""Workers that acknowledge many items at once. What they hold is mostly done, and not waiting its turn."""

from collections import deque

from metrics_adapter.sizing.backlog import LONGEST_USUAL_INTERVAL
from metrics_adapter.sources.flow import Tally

_LEAST_INTERVAL = 8.0
_MARGIN = 1.25


class LateAcks:
    __slots__ = ("_anchor", "_delivered", "_grew", "_held", "_piled", "_proven", "interval", "suspected")

    def __init__(self) -> None:
        self._anchor: tuple[float, float] | None = None
        """Since when workers have held more than they work on and finished next to none, and the count then."""
        self._delivered: deque[tuple[float, float]] = deque()
        self._held = self._piled = self._grew = 0.0
        self._proven = False
        self.interval = 0.0
        """The seconds between two acknowledgements, or 0 while each item gets its own."""
        self.suspected = False
        """The workers go on taking items, and have yet to acknowledge their first."""

    def adjusted(self, tally: Tally, slots: int, now: float) -> Tally:
        """The tally as if each item that was taken within an interval had been acknowledged."""
        if tally.held is None or tally.arrived is None:
            return tally
        held, delivered = tally.held, tally.arrived - tally.waiting
        self._follow(delivered - held if tally.completed is None else tally.completed, held, slots, tally.stale, now)
        past = self._delivered
        past.append((now, delivered))
        while len(past) > 1 and past[1][0] <= now - _MARGIN * self.interval:
            past.popleft()
        if not self.interval:
            return tally
        return tally._replace(held=max(min(held, slots), held - max(0.0, delivered - past[0][1])), completed=None)

    def _follow(self, finished: float, held: float, slots: int, stale: float, now: float) -> None:
        since, before = self._anchor or (now, finished)
        if moved := abs(finished - before) > slots + 2:
            if 3 * slots + 3 <= finished - before <= 2 * self._held and now - since >= max(_LEAST_INTERVAL, 3 * stale):
                self.interval = min(max(self.interval, now - since), LONGEST_USUAL_INTERVAL)
            self._proven = True
        self._grew = now if held > self._held else self._grew
        if held > slots:
            self._piled = now
        elif finished > before and now - self._piled > 2 * self.interval:
            self.interval = 0.0
        self._anchor, self._held = (now, finished) if moved or held <= slots else (since, before), held
        taking = held > slots and now - self._grew <= _LEAST_INTERVAL + stale
        self.suspected = taking and not self._proven and now - since < LONGEST_USUAL_INTERVAL
