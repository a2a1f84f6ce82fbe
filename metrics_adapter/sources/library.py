"""A source's client library, which is an extra."""

from importlib import import_module
from types import ModuleType

from weir_core.errors import WaitingError
from weir_core.net.threads import in_thread


class Library:
    """Stands for the one module that imports it, which is loaded on first use and off the event loop."""

    def __init__(self, module: str, package: str, extra: str) -> None:
        """`module` is named from this package, like `redis.link`."""
        self._name = f"{__package__}.{module}"
        self._missing = f"this source needs {package}; install the {extra} extra"
        self._module: ModuleType | None = None

    async def load(self) -> ModuleType:
        """Raises WaitingError."""
        try:
            self._module = self._module or await in_thread(import_module, self._name)
        except ImportError:
            raise WaitingError("MissingLibrary", self._missing) from None
        return self._module
