"""What waits now. Offsets show a consumer's position only when it commits, so in between it is taken to read on."""

from typing import NamedTuple

from metrics_adapter.sources.flow import Flow

LONGEST_USUAL_INTERVAL = 60.0
"""The commit interval that members get the benefit of, until theirs is known."""
_FIRST_PATIENCE = 600.0
_LEAST_PATIENCE = 30.0
_REBALANCE = 30.0
"""A group may stand still for this much longer after a change."""
_BLUR = 3.0
"""A commit is seen up to a read late."""


class Backlog(NamedTuple):
    records: float = 0.0
    """Unread, and waiting for a consumer that is at work or still to come."""
    age: float = 0.0
    """Of the oldest of those, in seconds."""
    delay: float = 0.0
    """The same of all unread records, the stuck ones too."""
    silent: bool = False
    """Some consumer has missed a commit."""
    stuck: str = ""
    """A partition that has gone without one for too long."""


def backlog_of(flow: Flow, pace: float, interval: float | None, pause: float, now: float) -> Backlog:
    """`pace` is what each of `flow.consumers` gets through in a second, and 0 if that is not known."""
    usual = 1.5 * interval + _BLUR if interval else LONGEST_USUAL_INTERVAL if flow.members else 0.0
    overdue = usual if interval else _FIRST_PATIENCE
    patience = max(_LEAST_PATIENCE, 3 * interval) if interval else _FIRST_PATIENCE
    stagger = 0.0 if flow.assigned else interval or 0.0  # the group's other commits came before its last
    records = age = delay = 0.0
    silent, stuck = False, ""
    for consumer in flow.consumers:
        waited, quiet = now - consumer.oldest, now - max(consumer.waiting, flow.rebalanced)
        since = now - consumer.committed + stagger
        reading = 0.0 if quiet > overdue else min(since, usual, waited if consumer.dated else usual)
        if (unread := consumer.lag - pace * reading) <= 0:
            continue
        delay = max(delay, waited - reading)
        if quiet > overdue and flow.members != 0:  # more replicas would not get it going
            silent = True
            if quiet > patience and now - flow.rebalanced > patience + max(pause, _REBALANCE):
                stuck = stuck or consumer.partition
        else:
            records, age = records + unread, max(age, waited - reading)
    if skipped := flow.skipped:
        delay = max(delay, now - skipped.oldest)
        if now - skipped.waiting > (patience if interval else _LEAST_PATIENCE):
            stuck = stuck or skipped.partition
    return Backlog(records, age, delay, silent, stuck)
