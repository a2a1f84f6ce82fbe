"""What to believe about an object's signals, also when the adapter has no current word on them."""

import math
from typing import NamedTuple

from controller.runtime.conditions import Finding
from weir_core.resources.status import Timers
from weir_core.summary import WARMING, Summary

GRACE = 10.0
"""How long a silence is waited out, so that an adapter's rollout changes nothing."""

SIGNAL_CONDITIONS = ("SignalsHealthy", "Active")
VANISHED = "SignalVanished"
ACTIVE_AWAKE = Finding("True", "SignalAwake", "a signal is awake")
ACTIVE_UNKNOWN = Finding("Unknown", "SignalUnknown", "no signal is awake, but one is unknown; see SignalsHealthy")
_ADAPTER_DOWN = "the controller cannot list Readings; check the adapter's pods and the metrics.weir.dev APIService"
_NO_READING = "the adapter has no Reading of this generation; check that its --namespaces cover this one"


class SignalState(NamedTuple):
    summary: Summary
    fresh: bool = True
    """If false, `summary` is only the last one known, and nothing may be scaled down on it."""
    silent_since: float | None = None
    last_awake: float = -math.inf


def next_signal_state(
    before: SignalState | None, latest: Summary | None, generation: int, *, down: bool, now: float
) -> SignalState:
    last_awake = -math.inf if before is None else now if before.summary.awake else before.last_awake
    if down:
        latest = Summary(generation, reason="AdapterUnavailable", message=_ADAPTER_DOWN)
    elif latest is None or latest.generation < generation:
        latest = Summary(generation, reason="NoReading", message=_NO_READING)
    elif latest.reason != WARMING or latest.awake:
        return SignalState(latest, True, None, now if latest.awake else max(last_awake, latest.last_awake or -math.inf))
    silent_since = before.silent_since if before and before.silent_since is not None else now
    if now - silent_since >= GRACE:
        return SignalState(latest, True, silent_since, last_awake)
    known = before.summary if before else Summary(0, reason=WARMING, message="no value has been read yet")
    return SignalState(known, False, silent_since, last_awake)


def signals_healthy(signals: SignalState, timers: Timers | None = None) -> Finding:
    reason, message = signals.summary.reason, signals.summary.message
    if not reason and (vanished := vanished_signal(signals, timers)):
        return Finding(
            "False",
            VANISHED,
            f"signal {vanished} had data until the last pod was removed and has none now, so it may never wake the "
            "workload; measure the demand outside the pods, or keep a replica with minReplicas: 1 and no idle",
        )
    if not reason:
        return Finding("True", "AllKnown", "every signal has a value")
    return Finding("Unknown" if reason == WARMING else "False", reason, message)


def vanished_signal(signals: SignalState, timers: Timers | None) -> str:
    return next((name for name in (timers and timers.had_data) or () if name in signals.summary.empty), "")
