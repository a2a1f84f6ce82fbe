"""Sizing one part of a consumer group whose other replicas are someone else's. The sizer sees only the whole. Pure."""

import math
from fractions import Fraction

from metrics_adapter.sizing.counts import TOLERANCE
from weir_core.resources.shares import part_of_count


def whole_count(own: int, share: Fraction, members: int | None, consumers_per_replica: int) -> int:
    """The replicas in the group. Where it lists no members, the largest count of which `own` is the share."""
    if members:
        return max(own, -(-members // consumers_per_replica))
    return own * share.denominator // share.numerator


def own_count(wanted: int, whole: int, own: int, share: Fraction) -> int:
    """What to serve when the group should go from `whole` to `wanted`."""
    if wanted == whole:
        return own  # rounded-up parts of a count that only stays would add up to a larger one, again and again
    part = part_of_count(wanted, share)
    if wanted < whole:
        return part
    return max(part, math.floor(own * (1 + TOLERANCE) + 1e-9) + 1) if part > own else own
