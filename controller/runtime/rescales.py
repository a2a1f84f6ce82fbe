"""What an HPA's status says of its last rescale.

The HPA controller writes the count first, and then a status with the old count as `currentReplicas`, the new one as
`desiredReplicas`, and the reason SucceededRescale. Its next sync replaces all that. If that write of the status
conflicts with another write of the HPA, it is not repeated.
"""

from contextlib import suppress
from typing import NamedTuple

from controller.runtime.readings import Measured
from weir_core.duration import parse_time
from weir_core.kube.kinds import Document
from weir_core.quantity import parse_quantity


class Rescale(NamedTuple):
    time: float
    old: int
    new: int
    native: Measured | None = None
    """The metric that was furthest above its target, unless that is one of Weir's signals."""


def last_rescale(hpa: Document) -> Rescale | None:
    """None unless the HPA's latest sync changed the count."""
    status = hpa["status"]
    if not status.get("lastScaleTime") or all(
        each.get("reason") != "SucceededRescale" for each in status["conditions"]
    ):
        return None
    ranked = []
    # The two lists are in one order. A metric that failed is blank, and a move to a bound has none.
    for metric, found in zip(hpa["spec"].get("metrics") or (), status.get("currentMetrics") or (), strict=False):
        with suppress(LookupError, ValueError, ArithmeticError):
            ranked.append(_measured(metric, found))
    _, native = max(ranked, key=lambda pair: pair[0], default=(0, None))
    old, new = status.get("currentReplicas", 0), status.get("desiredReplicas", 0)
    return Rescale(parse_time(status["lastScaleTime"]), old, new, native)


def _measured(metric: Document, found: Document) -> tuple[float, Measured | None]:
    block = metric["type"][0].lower() + metric["type"][1:]
    source = metric[block]
    field = min(source["target"].keys() - {"type"})
    value, target = (float(parse_quantity(each[field])) for each in (found[block]["current"], source["target"]))
    named = source.get("metric", source)
    ours = any(label.startswith("weir.dev/") for label in (named.get("selector") or {}).get("matchLabels") or ())
    return value / target, None if ours else Measured(named["name"], value, target)
