"""Series over time as inline SVG."""

import math
import time
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 1000, 56, 24, 26, 22
_COLUMNS = _WIDTH - _LEFT - _RIGHT
_TIME_TICKS = (5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 43200, 86400, 2 * 86400, 7 * 86400)


class Line(NamedTuple):
    values: Sequence[float]
    """Evenly spread over the plot's time."""
    color: str
    filled: bool = False


def plot(title: str, lines: Sequence[Line], start: float, seconds: float, top: float, height: int) -> str:
    """Values over `top` are cut off."""
    tick = _round_up(top / 4)
    top, base = tick * math.ceil(top / tick), height - _BOTTOM

    def y(value: float) -> float:
        return round(base - min(value / top, 1) * (base - _TOP), 1)

    parts = [f'<text x="{_LEFT}" y="15" font-size="13" fill="#222">{escape(title)}</text>']
    for index in range(round(top / tick) + 1):
        at = y(index * tick)
        parts.append(f'<path d="M{_LEFT} {at}h{_COLUMNS}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{_LEFT - 6}" y="{at + 4:.1f}" text-anchor="end">{_short(index * tick)}</text>')
    every = next((each for each in _TIME_TICKS if seconds / each <= 9), _TIME_TICKS[-1])
    form = "%b %d" if every >= 86400 else "%b %d %H:%M" if every >= 60 else "%H:%M:%S"
    for moment in range(math.ceil(start / every) * every, int(start + seconds) + 1, every):
        x = round(_LEFT + (moment - start) / seconds * _COLUMNS, 1)
        label = time.strftime(form, time.gmtime(moment))
        anchor = "end" if x > _WIDTH - 40 else "middle"
        parts.append(f'<path d="M{x} {_TOP}V{base + 4}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{x}" y="{base + 16}" text-anchor="{anchor}">{label}</text>')
    for line in lines:
        points = " ".join(f"{_LEFT + x:.5g},{y(value):g}" for x, value in _thinned(line.values))
        if line.filled:
            parts.append(f'<polygon points="{_LEFT},{base} {points} {_LEFT + _COLUMNS},{base}" fill="{line.color}"/>')
        else:
            parts.append(f'<polyline points="{points}" fill="none" stroke="{line.color}" stroke-linejoin="round"/>')
    frame = f'viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{escape(title)}"'
    return f'<svg {frame} font-family="sans-serif" font-size="11" fill="#666">{"".join(parts)}</svg>'


def _thinned(values: Sequence[float]) -> list[tuple[float, float]]:
    """The lowest and the highest value in each column of pixels, so that no spike or flap is averaged away."""
    columns = min(_COLUMNS, len(values))
    points: list[tuple[float, float]] = []
    for first, last in pairwise(len(values) * column // columns for column in range(columns + 1)):
        part = values[first:last]
        before, after = sorted((min(part), max(part)), key=part.index)
        points += [(first / len(values) * _COLUMNS, before), (last / len(values) * _COLUMNS, after)]
    return points


def _round_up(number: float) -> float:
    power = 10.0 ** math.floor(math.log10(number))
    return next((power * factor for factor in (1, 2, 5) if power * factor >= number), power * 10)


def _short(number: float) -> str:
    size, suffix = next((unit for unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if number >= unit[0]), (1, ""))
    return f"{number / size:g}{suffix}"
