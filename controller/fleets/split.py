"""Whole numbers, shared out by weight."""

from collections.abc import Iterable, Mapping

Parts = dict[str, int]


def split(total: int, weights: Mapping[str, int], least: Parts | None = None, most: Parts | None = None) -> Parts:
    """By largest remainder, with at least 1 each where there is enough. A tie goes to the name that sorts first."""
    names, whole, one = sorted(weights), sum(weights.values()), int(total >= len(weights))
    low = {name: max(one, least[name] if least else 0) for name in names}
    high = most or dict.fromkeys(names, total)
    parts = {name: min(max(total * weights[name] // whole, low[name]), high[name]) for name in names}

    def owed(name: str) -> int:
        return total * weights[name] - parts[name] * whole

    left = total - sum(parts.values())
    for _ in range(left):
        parts[max((name for name in names if parts[name] < high[name]), key=owed)] += 1
    for _ in range(-left):
        parts[min((name for name in reversed(names) if parts[name] > low[name]), key=owed)] -= 1
    return parts


def split_all(maximum: int, others: Iterable[int], weights: Mapping[str, int]) -> dict[int, Parts]:
    """The parts of each count, in the same order on every member as in the fleet.

    Largest remainder alone can give a member more of a smaller count, and so a floor above its ceiling.
    """
    counts, parts = sorted({maximum, *others}), {maximum: split(maximum, weights)}
    start = counts.index(maximum)
    for index in range(start + 1, len(counts)):
        parts[counts[index]] = split(counts[index], weights, least=parts[counts[index - 1]])
    for index in reversed(range(start)):
        parts[counts[index]] = split(counts[index], weights, most=parts[counts[index + 1]])
    return parts
