"""What an Autoscaler's HPA reads from the adapter. The controller asks for exactly this, and the adapter serves it."""

from decimal import Decimal
from typing import NamedTuple

from weir_core.quantity import format_quantity, parse_quantity
from weir_core.resources.autoscaler import FORMULA, AutoscalerSpec
from weir_core.resources.native import NativeMetric
from weir_core.resources.signal import Signal
from weir_core.resources.targets import Threshold

_THOUSANDTH = Decimal("0.001")
_TARGET_LABELS = {True: "weir.dev/average-value", False: "weir.dev/value"}


class HpaTarget(NamedTuple):
    """What an HPA divides a value by. It repeats this in its metric's selector, so the adapter knows it too.

    The adapter learns of an edit before the HPA does, or long before while no controller runs. It then serves the value
    in proportion to the target that the HPA still has.
    """

    per_replica: bool
    number: Decimal

    @property
    def labels(self) -> dict[str, str]:
        return {_TARGET_LABELS[self.per_replica]: format_quantity(self.number)}

    @classmethod
    def from_label(cls, key: str, value: str) -> "HpaTarget | None":
        """None for any other label. Raises ValueError."""
        if key not in _TARGET_LABELS.values():
            return None
        if (number := parse_quantity(value)) <= 0:
            raise ValueError("a target must be above 0")
        return cls(key == _TARGET_LABELS[True], number)

    def in_thousandths(self) -> "HpaTarget":
        """The HPA keeps only thousandths, so a target that they are too coarse for is multiplied by a thousand."""
        number = self.number
        while number < 10 * _THOUSANDTH or (number < 1 and number % _THOUSANDTH):
            number *= 1000
        return self._replace(number=round(number, 3))


class Input(NamedTuple):
    name: str
    target: Decimal
    per_replica: bool
    """Whether the wish is value / target. Otherwise it is count * value / target.

    The HPA can do the second only by counting pods. For a proxy, which has none, the adapter serves the product
    and the HPA's target is 1.
    """
    native: NativeMetric | None = None
    """A native metric, which the adapter measures only for a proxy."""
    forecast_of: Signal | None = None
    """The signal whose forecast this is. It is served as a count, and as 0 while there is none."""

    def served_against(self, *, proxied: bool) -> HpaTarget:
        """The target that gives the wish from the served value."""
        if proxied and not self.per_replica:
            return HpaTarget(True, Decimal(1))
        return HpaTarget(self.per_replica, self.target)


def inputs_of(spec: AutoscalerSpec) -> tuple[Input, ...]:
    formula = spec.compiled_formula
    named = formula.signals if formula else ()
    targets: dict[str, Threshold] = {s.name: s.target for s in spec.signals if s.target and s.name not in named}
    if spec.formula:
        targets[FORMULA] = spec.formula.target
    inputs = [
        Input(name, target.average_value or target.value or Decimal(1), target.value is None)
        for name, target in targets.items()
    ]
    inputs += [Input(s.forecast_name, Decimal(1), True, forecast_of=s) for s in spec.signals if s.forecast]
    for index, metric in enumerate(spec.metrics if spec.proxied else ()):
        per_replica = not metric.of_pods and metric.target.type == "AverageValue"
        # The underscore keeps these apart from signals, whose names are DNS labels.
        inputs.append(Input(f"metrics_{index}", metric.target.number, per_replica, metric))
    return tuple(inputs)


def needs_adapter(spec: AutoscalerSpec) -> bool:
    return bool(spec.signals or (spec.proxied and spec.metrics) or (spec.staging and spec.staging.guards))


def only_kafka(spec: AutoscalerSpec) -> bool:
    """Whether the partition count can be the HPA's maximum without holding back another input."""
    limited = all(signal.query.partitions_per_replica for signal in spec.signals)
    return bool(spec.signals) and limited and not spec.metrics and not spec.formula
