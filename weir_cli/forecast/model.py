"""Seasons and an autoregression, by statsmodels. Only this module needs the `forecast` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import yule_walker
from statsmodels.tsa.seasonal import seasonal_decompose

Array = Any

_NEGLIGIBLE = 0.01
"""Of the past's peak. A fit is never exactly 0, and anything more would keep an idle workload awake all night."""


def predict(past: Sequence[float], periods: Sequence[int], steps: int) -> list[float]:
    """The `steps` values after `past`, in which NaN is a gap.

    `periods` are a day and perhaps a week, in steps, and `past` holds two of the longest. The work is done on square
    roots, since traffic is noisier when it is high, and so that one burst does not come back as a season.
    """
    day = periods[0]
    rest = _filled(np.sqrt(np.array(past, dtype=float)), periods)
    future = np.arange(len(rest), len(rest) + steps)
    seasons = np.zeros(steps)
    for period in periods:
        cycle = _cycle(rest, period)
        rest = rest - np.resize(cycle, len(rest))
        seasons += cycle[future % period]
    level = np.median(rest[-7 * day :])
    roots = level + seasons + _fading(rest - level, max(2, day // 24), steps)
    values = np.maximum(roots, 0) ** 2
    negligible = _NEGLIGIBLE * np.nanquantile(past, 0.99)
    return [float(value) if value >= negligible else 0.0 for value in values]


def _filled(values: Array, periods: Sequence[int]) -> Array:
    """A gap takes the mean of its time of the week, else of the day, else a straight line."""
    known, places = ~np.isnan(values), np.arange(len(values))
    filled = values.copy()
    for period in reversed(periods):
        counts = np.bincount(places[known] % period, minlength=period)
        sums = np.bincount(places[known] % period, values[known], minlength=period)
        gaps = np.isnan(filled) & (counts[places % period] > 0)
        filled[gaps] = (sums / np.maximum(counts, 1))[places[gaps] % period]
    known = ~np.isnan(filled)
    return np.interp(places, places[known], filled[known])


def _cycle(values: Array, period: int) -> Array:
    """The median cycle, which one holiday does not move, less the share that so few cycles of noise would give."""
    parts = seasonal_decompose(values, period=period, extrapolate_trend=period - 1)
    detrended = np.pad(values - parts.trend, (0, -len(values) % period), constant_values=np.nan)
    cycle = np.nanmedian(detrended.reshape(-1, period), axis=0)
    noise = parts.resid.var() / (len(values) / period - 1)
    return cycle * (1 - noise / cycle.var()) if cycle.var() > noise else np.zeros(period)


def _fading(deviations: Array, order: int, steps: int) -> Array:
    """How the latest deviations go on. A Yule-Walker fit is always stable, so they die away."""
    if np.abs(deviations).max() < 1e-9:
        return np.zeros(steps)
    weights = yule_walker(deviations, order=order, method="mle", demean=False, result_object=True).rho[::-1]
    path = np.concatenate([deviations[-order:], np.zeros(steps)])
    for index in range(steps):
        path[order + index] = weights @ path[index : index + order]
    return path[order:]
