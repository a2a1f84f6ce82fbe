"""Lower before raising: a member is given more only out of what no other may still be using."""

import math
from collections.abc import Iterable
from fractions import Fraction

from weir_core.resources.fleet import Allotment
from weir_core.resources.shares import FINEST_SHARE, format_share


def _ceiling(allotment: Allotment, schedule: str) -> int:
    """A member that has yet to get a schedule runs up to its usual maximum in that window."""
    return (allotment.schedules or {}).get(schedule, allotment.max_replicas)


def _outside(allotment: Allotment, schedules: Iterable[str]) -> int:
    """Its highest ceiling at the times that these schedules leave open."""
    left_over = (count for name, count in (allotment.schedules or {}).items() if name not in schedules)
    return max([allotment.max_replicas, *left_over])


def larger(one: Allotment, other: Allotment) -> Allotment:
    names = sorted({*(one.schedules or ()), *(other.schedules or ())})
    return Allotment(
        max_replicas=max(one.max_replicas, other.max_replicas),
        share=max(one.share, other.share, key=Fraction),
        schedules={name: max(_ceiling(one, name), _ceiling(other, name)) for name in names} or None,
    )


def grant(due: Allotment, granted: Allotment | None, others: list[Allotment], whole: Allotment) -> Allotment | None:
    """As much of `due` as the member has already, or as `others` leave of `whole`. None if that is nothing yet."""
    windows = due.schedules or {}
    room = whole.max_replicas - sum(_outside(other, windows) for other in others)
    maximum = min(due.max_replicas, max(room, granted.max_replicas if granted else 0))
    ceilings = {}
    for name, count in windows.items():
        room = _ceiling(whole, name) - sum(_ceiling(other, name) for other in others)
        ceilings[name] = min(count, max(room, _ceiling(granted, name) if granted else 0))
    free = _writable(Fraction(1) - sum(Fraction(other.share) for other in others))
    share = min(Fraction(due.share), max(free, Fraction(granted.share if granted else 0)))
    if granted is None and not (maximum and share and all(ceilings[name] for name in windows if windows[name])):
        return None
    return Allotment(max_replicas=maximum, share=format_share(share), schedules=ceilings or None)


def _writable(share: Fraction) -> Fraction:
    return share if share.denominator <= FINEST_SHARE else Fraction(math.floor(share * FINEST_SHARE), FINEST_SHARE)
