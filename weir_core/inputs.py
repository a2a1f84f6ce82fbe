"""What an Autoscaler's HPA reads from the adapter. The controller asks for exactly this, and the adapter serves it."""

from typing import NamedTuple

from weir_core.resources.autoscaler import FORMULA, AutoscalerSpec
from weir_core.resources.native import NativeMetric
from weir_core.resources.signal import Target


class Input(NamedTuple):
    name: str
    target: Target
    native: NativeMetric | None = None
    """A native metric that the adapter measures for a proxy. Its value is the replicas that it asks for."""


_ONE = Target.parse({"averageValue": 1})


def inputs_of(spec: AutoscalerSpec) -> list[Input]:
    formula = spec.compiled_formula
    inputs = [
        Input(signal.name, signal.target)
        for signal in spec.signals
        if signal.target and not (formula and signal.name in formula.signals)
    ]
    if spec.formula:
        inputs.append(Input(FORMULA, spec.formula.target))
    if spec.proxied:
        # The underscore keeps these apart from signals, whose names are DNS labels.
        inputs += [Input(f"metrics_{index}", _ONE, metric) for index, metric in enumerate(spec.metrics)]
    return inputs
