"""The questions to Prometheus. It does the sums, a piece of the period at a time, so that no query is large."""

import asyncio
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from weir_cli.prometheus import instant
from weir_cli.report.advice import FLAPPING_REVERSALS
from weir_cli.report.usage import Count, Part, Period, Piece, State, Usage
from weir_core.backoff import backoff_delay
from weir_core.duration import format_duration
from weir_core.errors import InvalidError, TransientError
from weir_core.kube.kinds import Key
from weir_core.prometheus import QueryApi
from weir_core.series import selected, selector

_REPLICAS = "weir_autoscaler_replicas"
_RESCALES = "weir_autoscaler_rescales_total"
_KEY = "namespace, autoscaler"

_STEPS = (5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_POINTS_A_REPORT = 30_000_000
"""Of one gauge, over all adapter replicas. It sets the step, and so the time that a large report takes."""
_POINTS_A_PIECE = 1_000_000
_SAMPLES_A_PIECE = 25_000_000
"""Half of Prometheus' default for --query.max-samples."""
_STEPS_A_PIECE = 10_000
_MOST_STEPS = 1_000_000
_SURVEYS, _MOST_SURVEYS = 8, 256
_USUAL_INTERVAL = 30
_MAYBE_TOO_LARGE = ("QueryFailed", "Timeout", "UpstreamError", "ResponseTooLarge", "APIError")
_MOST_FAILURES = 8


class Size(NamedTuple):
    series: float
    """Of one gauge, over all adapter replicas."""
    interval: float
    """The time between two scrapes."""


def choose_period(start: float, end: float, size: Size, step: int | None) -> Period:
    """A step that is shorter than the scrape interval would show gaps where there are none."""
    shortest = size.interval * 0.99
    if step is None:
        least = max(shortest, min(60, (end - start) / 60), (end - start) * size.series / _POINTS_A_REPORT)
        step = next((each for each in _STEPS if each >= least), _STEPS[-1])
    elif step < shortest:
        raise InvalidError("InvalidRange", f"--step is below the scrape interval of {format_duration(size.interval)}")
    elif (end - start) / step > _MOST_STEPS:
        raise InvalidError("InvalidRange", f"the period has over {_MOST_STEPS:,} steps; give a longer --step")
    last = int(end // step * step)
    return Period(min(int(start // step * step), last - step), last, step)


def _window(seconds: float) -> str:
    """Before version 3, Prometheus includes both ends of a range, and so would count a boundary twice."""
    return f"{round(seconds * 1000) - 1}ms"


@dataclass(frozen=True)
class Reader:
    server: QueryApi
    namespace: str
    """Empty for all."""
    match: Mapping[str, str]
    label: str
    """The series label to tell parts by, if any."""

    async def survey(self, start: float, end: float) -> Size:
        """The most series and the longest scrape interval in a few hours of the period that have data."""
        count = min(_MOST_SURVEYS, math.ceil((end - start) / 3600))
        moments, rounds = [end - (end - start) * index / count for index in range(count)], math.ceil(count / _SURVEYS)
        for first in range(rounds):
            if sizes := [size for at in moments[first::rounds] if (size := await self._size(at))]:
                return Size(*map(max, zip(*sizes, strict=True)))
        return Size(1, _USUAL_INTERVAL)

    async def _size(self, at: float) -> Size | None:
        """In the hour up to `at`."""
        for _, series in await self._ask(f"count({self._over('count', _REPLICAS, 3600)})", at):
            for labels, _ in await self._ask(f"topk(1, count_over_time({selector(_REPLICAS, self.match)}[1h]))", at):
                for _, points in await instant(self.server, f"{selector(_REPLICAS, labels)}[1h]", at):
                    if spaces := [later[0] - earlier[0] for earlier, later in pairwise(points)]:
                        return Size(series, max(1, median_low(spaces)))
        return None

    async def usage(self, period: Period, size: Size, progress: Callable[[float], None]) -> Usage:
        """A piece that Prometheus refuses is asked for again at a quarter of the length."""
        usage, done, failures = Usage(period), period.start, 0
        before = await self._counts("max", period.start, period.step)
        for (part, created), value in before.items():
            usage.counted[part.key, created] = max(value, usage.counted.get((part.key, created), 0))
        a_series = min(_POINTS_A_PIECE, _SAMPLES_A_PIECE * size.interval / period.step) / size.series
        steps = max(1, min(_STEPS_A_PIECE, int(a_series)))
        while done < period.end:
            piece = Period(done, min(period.end, done + steps * period.step), period.step)
            try:
                usage.add(await self._piece(piece))
            except TransientError as error:
                if error.reason not in _MAYBE_TOO_LARGE:
                    raise
                if piece.seconds == piece.step or (failures := failures + 1) > _MOST_FAILURES:
                    cure = "if that is for its size, ask for one namespace with -n, or give a shorter --step"
                    message = f"even a query over {format_duration(piece.seconds)} fails: {error.message}; {cure}"
                    raise TransientError(error.reason, message) from None
                steps = max(1, piece.seconds // piece.step // 4)
                await asyncio.sleep(backoff_delay(failures, first=0.05))
                continue
            done = piece.end
            progress((done - period.start) / period.seconds)
        usage.states = await self._states(period)
        return usage

    async def _piece(self, piece: Period) -> Piece:
        replicas = self._each_step("avg", _REPLICAS, piece)
        if not (observed := await self._seconds("count", replicas, piece)):
            return Piece()
        covered = max(observed.values())
        if covered < piece.seconds:
            anything = f"count({self._over('count', _REPLICAS, piece.step)})"
            covered = sum((await self._seconds("count", anything, piece)).values())
        late = self._each_step("avg", "weir_autoscaler_over_objective", piece)
        full = self._each_step("avg", "weir_autoscaler_at_max", piece)
        flapping = f"{self._each_step('max', 'weir_autoscaler_reversals', piece)} >= {FLAPPING_REVERSALS}"
        seconds: dict[str, Mapping[Part, float]] = {
            "observed": observed,
            "replicas": await self._seconds("sum", replicas, piece),
            "late": await self._seconds("sum", late, piece),
            "late_known": await self._seconds("count", late, piece),
            "full": await self._seconds("sum", full, piece),
            "full_known": await self._seconds("count", full, piece),
            "flapping": await self._seconds("count", flapping, piece),
        }
        lows, highs = [await self._counts(function, piece.end, piece.seconds) for function in ("min", "max")]
        counts = [Count(*series, lows.get(series, high), high) for series, high in highs.items()]
        return Piece(covered, seconds, await self._by_key("max", _REPLICAS, piece.end, piece.seconds), counts)

    async def _states(self, period: Period) -> dict[Key, State]:
        async def last(gauge: str, function: str = "max", **equal: str) -> dict[Key, float]:
            return await self._by_key(function, f"weir_{gauge}", period.end, max(300, period.step), **equal)

        floors, ceilings = await last("autoscaler_min_replicas"), await last("autoscaler_max_replicas")
        ready, known = await last("autoscaler_ready"), await last("signal_known", "min")
        paused = await last("autoscaler_condition", type="ScalingLimited", reason="Paused")
        previews = await last("autoscaler_recommended_replicas")
        return {
            key: State(floors[key], ceiling, all(x.get(key, 1) for x in (ready, known)), key in paused, key in previews)
            for key, ceiling in ceilings.items()
            if key in floors
        }

    def _over(self, function: str, metric: str, seconds: float, **equal: str) -> str:
        around = f"{function}_over_time(%s[{_window(seconds)}])"
        return selected(around, metric, self.namespace, {**self.match, **equal})

    def _each_step(self, function: str, metric: str, piece: Period) -> str:
        """One series an Autoscaler, whichever adapter pods served it, and under whichever labels.

        Only the step's own samples count. A bare selector would carry a value five minutes into a gap.
        """
        return f"topk by ({_KEY}) (1, {self._over(function, metric, piece.step)})"

    async def _seconds(self, function: str, each_step: str, piece: Period) -> dict[Part, float]:
        steps = f"{function}_over_time(({each_step})[{_window(piece.seconds)}:{piece.step}s])"
        found = await self._ask(f"sum by ({self._by}) ({steps})", piece.end)
        return {self._part(labels): value * piece.step for labels, value in found}

    async def _counts(self, function: str, at: float, seconds: float) -> dict[tuple[Part, str], float]:
        query = f"{function} by ({self._by}, created) ({self._over(function, _RESCALES, seconds)})"
        return {(self._part(labels), labels.get("created", "")): value for labels, value in await self._ask(query, at)}

    async def _by_key(self, function: str, metric: str, at: float, seconds: float, **equal: str) -> dict[Key, float]:
        found = await self._ask(f"{function} by ({_KEY}) ({self._over(function, metric, seconds, **equal)})", at)
        return {self._part(labels).key: value for labels, value in found}

    async def _ask(self, query: str, at: float) -> list[tuple[Mapping[str, str], float]]:
        found = await instant(self.server, query, at)
        return [(labels, value) for labels, points in found for _, value in points if math.isfinite(value)]

    def _part(self, labels: Mapping[str, str]) -> Part:
        return Part(Key(labels.get("namespace", ""), labels.get("autoscaler", "")), labels.get(self.label, ""))

    @property
    def _by(self) -> str:
        return f"{_KEY}, {self.label}" if self.label else _KEY
