"""Delays between retries."""

import random


def backoff_delay(failures: int, *, first: float = 0.2, longest: float = 10.0) -> float:
    """Seconds to wait after `failures` failures in a row: doubling from `first`, with jitter, never over `longest`."""
    return min(longest, first * (1 << min(max(failures - 1, 0), 30))) * random.uniform(0.75, 1.0)
