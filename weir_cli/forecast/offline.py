"""A forecast from a trace, with no cluster."""

from itertools import pairwise
from statistics import median

from weir_cli.forecast.backtest import Outcome, decide
from weir_cli.simulate.traces import Trace
from weir_core.errors import InvalidError
from weir_core.resources.forecast import Forecast

_LONGEST_STEP = 3600
_MOST_STEPS = 11_000
_STEPS = [seconds for seconds in range(60, _LONGEST_STEP + 1, 60) if 86_400 % seconds == 0]


def settings_for(trace: Trace, given: dict[str, str]) -> Forecast:
    """`given` has fields of a signal's `forecast`. The default step is no shorter than the trace's own."""
    usual = Forecast.parse({})
    spacing = median(later - earlier for earlier, later in pairwise(trace.times))
    if spacing > 1.5 * _LONGEST_STEP:
        raise InvalidError("InvalidTrace", "the trace must have a sample at least every hour, to show a daily season")
    step = next((each for each in _STEPS if each >= max(usual.step, 0.95 * spacing)), _LONGEST_STEP)
    fields = {"lead": "0s", "step": f"{step}s"} | given
    try:
        step = int(Forecast.parse(fields | {"history": "72h"}, "").step)
        return Forecast.parse({"history": f"{min(usual.history, _MOST_STEPS * step):.0f}s"} | fields, "")
    except InvalidError as error:
        raise InvalidError("InvalidSetting", f" {error.message}".replace(" .", " --").strip()) from None


def from_trace(trace: Trace, given: dict[str, str]) -> Outcome:
    """What the job would publish at the trace's last sample."""
    return decide(zip(trace.times, trace.values, strict=True), trace.times[-1], settings_for(trace, given))
