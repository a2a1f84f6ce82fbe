"""Which driver serves which source."""

from importlib import import_module
from typing import Any

from metrics_adapter.sources.base import Driver
from weir_core.net.addresses import AddressPolicy

# By the source's field in a signal. Imported on first use, so that an unused client library costs no memory.
_DRIVERS = {
    "kafka": ("metrics_adapter.sources.kafka.driver", "KafkaDriver"),
    "kafka_connect": ("metrics_adapter.sources.connect", "ConnectDriver"),
    "prometheus": ("metrics_adapter.sources.prometheus", "PrometheusDriver"),
}


def load_driver(source: str, policy: AddressPolicy) -> Driver[Any]:
    module, name = _DRIVERS[source]
    driver: Driver[Any] = getattr(import_module(module), name)(policy)
    return driver
