"""Each partition's share of the work, where the differences are more than chance. Pure."""

import math
from collections.abc import Sequence

_LEAST_SKEW = 0.05
"""Of the mean: less is not worth sizing by."""


def arrival_shares(counts: Sequence[float]) -> tuple[float, ...]:
    """Drawn towards the even share as far as chance explains them, or the largest would always look too large."""
    mean = sum(counts) / len(counts)
    variance = sum((count - mean) ** 2 for count in counts) / len(counts)
    # A fading count of random arrivals has half its mean for a variance.
    real = variance - mean
    if mean <= 0 or real <= (_LEAST_SKEW * mean) ** 2:
        return ()
    return tuple((mean + (count - mean) * real / variance) / mean / len(counts) for count in counts)


def lag_shares(lags: Sequence[int]) -> tuple[float, ...]:
    total = sum(lags)
    mean = total / len(lags)
    return tuple(lag / total for lag in lags) if max(lags) > 1.5 * mean + 3 * math.sqrt(mean) + 1 else ()
