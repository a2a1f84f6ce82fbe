"""The forecasts that jobs have published. Nothing waits for them: without one, a signal scales as it always does."""

import time
from collections.abc import Sequence

from metrics_adapter.sources.base import Failure, Sample
from weir_core import forecasts
from weir_core.duration import format_time
from weir_core.errors import InvalidError
from weir_core.forecasts import Prediction, Withheld
from weir_core.kube.client import Kube
from weir_core.kube.kinds import CONFIG_MAP, Document, Key
from weir_core.kube.optional import OptionalInformer


class Forecasts:
    def __init__(self, kube: Kube, namespaces: Sequence[str]) -> None:
        labelled = {"labelSelector": f"{forecasts.LABEL}=true"}
        self._informer = OptionalInformer(
            kube, CONFIG_MAP, _read, lambda *_: None, namespaces=namespaces, params=labelled
        )

    async def run(self) -> None:
        await self._informer.run()

    def ahead(self, key: Key, signal: str, lead: float, unix_now: float) -> Sample | Failure:
        """The largest value that is predicted for the next `lead` seconds, for a signal of the Autoscaler `key`."""
        where = forecasts.config_map_key(key, signal)
        found = self._informer.items.get(where)
        if found is None:
            return self._missing(where)
        if isinstance(found, Failure):
            return found
        if (value := forecasts.largest_ahead(found, unix_now, lead)) is not None:
            return Sample(value, time.monotonic(), details=found.backtest)
        if unix_now >= found.expires:
            message = f"the forecast in ConfigMap {where.name} expired at {format_time(found.expires)}"
            return Failure("ForecastExpired", f"{message}; see why its job has not renewed it")
        span = f"{format_time(found.times[0])} to {format_time(found.times[-1])}"
        return Failure("ForecastNotCovering", f"the forecast in ConfigMap {where.name} covers only {span}")

    def _missing(self, where: Key) -> Failure:
        if self._informer.refused(where.namespace):
            message = "the adapter may not list and watch ConfigMaps; `weir doctor` names the permissions that it lacks"
            return Failure("ForecastUnreadable", message)
        if not self._informer.synced.is_set():
            return Failure("ForecastMissing", "the forecasts have not been listed yet")
        return Failure("ForecastMissing", f"there is no ConfigMap {where.name} labelled {forecasts.LABEL}=true")


def _read(document: Document) -> Prediction | Failure:
    name, text = document["metadata"]["name"], (document.get("data") or {}).get(forecasts.DATA_KEY)
    if not text:
        return Failure("ForecastMissing", f"no job has written {forecasts.DATA_KEY} in ConfigMap {name} yet")
    try:
        forecast = forecasts.parse(text)
    except InvalidError as error:
        return Failure(error.reason, f"ConfigMap {name}: {error.message}")
    if isinstance(forecast, Withheld):
        return Failure("ForecastWithheld", f"the job published no forecast ({forecast.reason}): {forecast.message}")
    return forecast
