"""Kubernetes quantities."""

import math
import re
from decimal import Decimal

# The HPA holds a value as an int64 of thousandths, and wraps silently past it.
LARGEST_VALUE = 9_223_372_036_854_775

SUFFIX_PATTERN = r"([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?"
_QUANTITY = re.compile(rf"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)){SUFFIX_PATTERN}")
_POWERS_OF_TEN = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


def parse_quantity(quantity: str | float) -> Decimal:
    """Return the exact value of a quantity or a plain number, or raise ValueError."""
    if not isinstance(quantity, str):
        if isinstance(quantity, float) and not math.isfinite(quantity):
            raise ValueError(f"{quantity} is not a finite number")
        return Decimal(str(quantity))
    match = _QUANTITY.fullmatch(quantity.strip()) if len(quantity) <= 64 else None
    if match is None:
        raise ValueError(f"{quantity[:70]!r} is not a number or a quantity; write it like 100, 0.5, 500m or 10k")
    number, suffix = Decimal(match[1]), match[2]
    if not suffix:
        return number
    if suffix.endswith("i"):
        return number * (1 << 10 * ("KMGTPE".index(suffix[0]) + 1))
    return number.scaleb(_POWERS_OF_TEN[suffix] if suffix in _POWERS_OF_TEN else int(suffix[1:]))


def format_quantity(value: float | Decimal) -> str:
    """Write `value` as an integer or as thousandths, which is all the precision that the HPA keeps.

    Rounds to the nearest thousandth, so that float dust on a whole number cannot ask for one more replica.
    """
    if not math.isfinite(value) or not -LARGEST_VALUE <= value <= LARGEST_VALUE:
        raise ValueError(f"{value} is outside the range that the HPA can hold")
    if value == int(value):
        return str(int(value))
    thousandths = round(value * 1000)
    return f"{thousandths}m" if thousandths % 1000 else str(thousandths // 1000)


def exact_quantity(value: Decimal) -> str:
    """Like `format_quantity`, but a value between two thousandths keeps its digits."""
    return f"{value.normalize():f}" if value * 1000 % 1 else format_quantity(value)
