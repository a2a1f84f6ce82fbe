"""The value of a series whose points add up what happened in a step of time."""

from collections.abc import Sequence

from metrics_adapter.sources.base import Sample


def last_whole_step(points: Sequence[tuple[float, float]], now: float, started: float) -> Sample:
    """Each point is the end of its step and its value, oldest first. There is at least one.

    A step that has not ended lacks the senders and the events that are still to come, so it is only a lower bound.
    """
    whole, newest = [value for end, value in points if end <= now], points[-1][1]
    return Sample(whole[-1] if whole else newest, started, flowing=newest > 0, at_least=not whole)
