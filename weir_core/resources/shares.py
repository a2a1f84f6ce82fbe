"""A signal's `share`: the part of its wish that falls to this Autoscaler. All of it is exact arithmetic."""

from fractions import Fraction
from typing import Annotated

from weir_core.resources.base import AfterValidator, Field

FINEST_SHARE = 999_999_999
"""The largest denominator that can be written."""


def _at_most_all(text: str) -> str:
    if Fraction(text) > 1:
        raise ValueError("must not be more than the whole; write it like 2/3")
    return text


Share = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,8}/[1-9][0-9]{0,8}$", max_length=19), AfterValidator(_at_most_all)]


def format_share(share: Fraction) -> str:
    return f"{share.numerator}/{share.denominator}"


def part_of_count(count: int, share: Fraction) -> int:
    """Rounded up, so that the parts cover the whole."""
    return -(-count * share.numerator // share.denominator)


def part_of_value(value: float, share: Fraction) -> float:
    """In the HPA's thousandths. Rounded down, since one thousandth too many would ask for another replica."""
    return round(value * 1000) * share.numerator // share.denominator / 1000
