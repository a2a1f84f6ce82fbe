"""One pod's counter as a rate. Pure."""

from collections import deque

WINDOW = 15.0
"""An HPA looks this often by default, so it misses no request."""


class Rate:
    def __init__(self) -> None:
        self._points: deque[tuple[float, float]] = deque()

    def add(self, time: float, count: float) -> tuple[float, bool]:
        """The increase a second, and whether a whole window was seen. Until then the rate is a lower bound."""
        points = self._points
        if points and count < points[-1][1]:  # the counter was reset
            points.clear()
        points.append((time, count))
        while len(points) > 1 and points[1][0] <= time - WINDOW:
            points.popleft()
        span = time - points[0][0]
        return (count - points[0][1]) / max(span, WINDOW), span >= WINDOW
