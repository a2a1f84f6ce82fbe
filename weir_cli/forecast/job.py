"""What a signal's CronJob does: read the Autoscaler and its history, and write one ConfigMap."""

import asyncio

from weir_cli.forecast.backtest import Outcome, covering, decide
from weir_core.duration import parse_time
from weir_core.errors import InvalidError, WaitingError
from weir_core.forecasts import DATA_KEY, Prediction, Withheld, config_map, config_map_key
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import AUTOSCALER, CONFIG_MAP, READING, Document, Key
from weir_core.ranges import Point, Span
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.forecast import Forecast
from weir_core.resources.signal import Signal
from weir_core.resources.stored import Stored

_HISTORY_TIMEOUT = 45.0
_PAUSES = (1.0, 2.0, 4.0)
"""Before each new try. The adapter may be busy with other jobs, or may not have seen a new Autoscaler yet."""


async def run(kube: Kube, autoscaler: Key, name: str | None, now: float, *, dry_run: bool) -> Outcome:
    """Raises WeirError, and then leaves the last forecast to expire."""
    signal = await _signal(kube, autoscaler, name)
    if signal.forecast is None and not dry_run:
        message = f"signal {signal.name} has no forecast field; add one, or try the defaults with --dry-run"
        raise InvalidError("NoForecast", message)
    settings = signal.forecast or Forecast.parse({})
    end = now // settings.step * settings.step
    span = Span(end - settings.history // settings.step * settings.step + settings.step, end, settings.step)
    outcome = decide(await _history(kube, autoscaler, signal, span), end, settings)
    if not dry_run:
        await _publish(kube, autoscaler, signal.name, outcome.forecast)
    return outcome


async def _signal(kube: Kube, autoscaler: Key, name: str | None) -> Signal:
    document = await kube.find(AUTOSCALER.path(*autoscaler))
    if document is None:
        raise WaitingError("NotFound", f"there is no Autoscaler {autoscaler}")
    spec = Stored.read(AutoscalerSpec, document).parsed
    if isinstance(spec, str):
        raise InvalidError("InvalidSpec", f"Autoscaler {autoscaler} is invalid: {spec}")
    matching = [signal for signal in spec.signals if name in (None, signal.name)]
    if len(matching) != 1:
        names = ", ".join(signal.name for signal in spec.signals) or "it has none"
        raise InvalidError("NoSuchSignal", f"--signal must name a signal of Autoscaler {autoscaler}: {names}")
    return matching[0]


async def _history(kube: Kube, autoscaler: Key, signal: Signal, span: Span) -> list[Point]:
    times = {"start": span.start, "end": span.end, "step": span.step}
    params = {name: f"{seconds:.0f}" for name, seconds in times.items()}
    params |= {"signal": signal.name, "series": "arrivalRate" if signal.sized else "value"}
    history = await _patiently(kube, READING.path(*autoscaler, "history"), params)
    return [(parse_time(point["time"]), point["value"]) for point in history["points"]]


async def _patiently(kube: Kube, path: str, params: dict[str, str]) -> Document:
    for pause in _PAUSES:
        try:
            return await kube.get(path, params, timeout=_HISTORY_TIMEOUT)
        except ApiError as error:
            if error.status not in (404, 429, 503):
                raise
        await asyncio.sleep(pause)
    return await kube.get(path, params, timeout=_HISTORY_TIMEOUT)


async def _publish(kube: Kube, autoscaler: Key, signal: str, forecast: Prediction | Withheld) -> None:
    forecast = covering(forecast) if isinstance(forecast, Prediction) else forecast
    key, wanted = config_map_key(autoscaler, signal), config_map(autoscaler, signal, forecast)
    found = await kube.find(CONFIG_MAP.path(*key))
    if found is None:
        message = f"ConfigMap {key} does not exist; Weir's controller makes it, so see the Autoscaler's events"
        raise WaitingError("NotFound", message)
    labelled = wanted["metadata"]["labels"].items() <= (found["metadata"].get("labels") or {}).items()
    if not labelled or (found.get("data") or {}).get(DATA_KEY) != wanted["data"][DATA_KEY]:
        await kube.patch(CONFIG_MAP.path(*key), wanted)
