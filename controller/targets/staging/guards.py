"""What the guards say of a change. Pure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from controller.runtime.clock import Clock
from controller.runtime.conditions import Cause
from controller.runtime.signals import SignalState
from weir_core.duration import format_time
from weir_core.resources.staging import Breach, Guard
from weir_core.summary import BREACHED, WITHIN_LIMIT

_GRAVEST_FIRST = ("GuardBreached", "GuardUnknown", "CoolingDown")


class GuardResult(NamedTuple):
    breaches: tuple[Breach, ...]
    down: Cause | None
    """Why no step down may be taken."""
    up: Cause | None
    roll_back: str
    """The guard that calls for a rollback, if any."""


def check_guards(guards: Sequence[Guard], before: Sequence[Breach], signals: SignalState, clock: Clock) -> GuardResult:
    states = {pair[0]: pair[1] for pair in signals.summary.guards} if signals.fresh else {}
    earlier = {breach.guard: breach for breach in before}
    breaches, holds, roll_back = [], [], ""
    for guard in guards:
        name, state, breach = guard.name, states.get(guard.name, "NoReading"), earlier.get(guard.name)
        if state == BREACHED:
            breach = Breach(guard=name)
            holds.append((guard, Cause("GuardBreached", f"guard {name} is past its limit")))
            roll_back = roll_back or (name if guard.action == "Rollback" else "")
        elif state != WITHIN_LIMIT:
            holds.append((guard, Cause("GuardUnknown", f"guard {name} is unknown ({state}); its Reading says why")))
        elif breach:
            until = breach.cool_down_until or math.ceil(clock.now + guard.cool_down)
            breach = None if clock.reached(until) else Breach(guard=name, cool_down_until=until)
            if breach:
                holds.append((guard, Cause("CoolingDown", f"guard {name} cools down until {format_time(until)}")))
        breaches += [breach] if breach else []
    holds.sort(key=lambda hold: _GRAVEST_FIRST.index(hold[1].reason))
    up = next((cause for guard, cause in holds if guard.hold_scale_up), None)
    return GuardResult(tuple(breaches), holds[0][1] if holds else None, up, roll_back)
