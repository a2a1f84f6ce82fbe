"""Finds a source's reader by the source's name: in `NAME.py` beside this file, or in `NAME/driver.py`.

It is imported on first use, so that an unused source costs no memory.
"""

from importlib import import_module
from typing import Any

from metrics_adapter.sources.base import Driver, Source
from weir_core.kube.client import Kube


def load_driver(source: str) -> Driver[Any]:
    driver: Driver[Any] = _defined_for(source, Driver)()
    return driver


def open_unconnected(source: str, kube: Kube) -> Source[Any]:
    """A source that has no Connection has no Driver either. Its one Source is made from the adapter's own client."""
    opened: Source[Any] = _defined_for(source, Source)(kube)
    return opened


def _defined_for(source: str, base: type) -> Any:
    """The one subclass of `base` that the source's module defines."""
    module = import_module(f"{__package__}.{source}")
    if hasattr(module, "__path__"):
        module = import_module(f"{module.__name__}.driver")
    own = (each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__)
    (found,) = (each for each in own if issubclass(each, base))
    return found
