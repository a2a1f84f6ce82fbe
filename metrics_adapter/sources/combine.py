"""How several numbers become one, by the names that queries use."""

from collections.abc import Callable, Collection, Mapping
from statistics import fmean

COMBINE: Mapping[str, Callable[[Collection[float]], float]] = {"Sum": sum, "Max": max, "Min": min, "Average": fmean}
