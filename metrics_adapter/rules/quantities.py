"""Numbers, written as prometheus-adapter writes them: cut to thousandths, in Kubernetes' canonical form."""

from weir_core.quantity import LARGEST_VALUE

_DECIMAL = ("m", "", "k", "M", "G", "T", "P")
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi")


def quantity(value: float, *, binary: bool = False) -> str | None:
    """None for what the HPA must not be given: NaN, or a number that is negative or too large."""
    if not -0.001 < value <= LARGEST_VALUE:
        return None
    number, base, suffixes = int(value * 1000), 1000, iter(_DECIMAL)
    if not number:
        return "0"
    if binary and number >= 1024_000 and not number % 1000:
        number, base, suffixes = number // 1000, 1024, iter(_BINARY)
    suffix = next(suffixes)
    while not number % base:
        number, suffix = number // base, next(suffixes)
    return f"{number}{suffix}"


def why_not(value: float) -> str:
    return "NaN" if value != value else "a negative number" if value < 0 else "a number that the HPA cannot hold"
