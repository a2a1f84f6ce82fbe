"""A delay as a coarse share of its `maxDelay`, which stays the same from one sample to the next."""

import math

from weir_core.duration import format_duration

WELL_WITHIN = 0.8
_WITHIN = (0.25, 0.5, WELL_WITHIN, 1.0)
_LATE_STEP = 1.25


def coarse_share(delay: float, max_delay: float) -> float:
    """Rounded up to a step. It is above 1 exactly when the delay is above `max_delay`."""
    share = delay / max_delay
    if share <= 1:
        return next(step for step in _WITHIN if share <= step)
    return round(_LATE_STEP ** math.ceil(math.log(share, _LATE_STEP)), 4)


def in_words(share: float, max_delay: float) -> str:
    """What a coarse share says of the delay: `<15s` within the objective, and `>2m2s` past it."""
    if share <= 1:
        return f"<{format_duration(share * max_delay)}"
    return f">{format_duration(math.floor(share / _LATE_STEP * max_delay))}"
