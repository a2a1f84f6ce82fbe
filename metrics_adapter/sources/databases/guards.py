"""Limits on what a database server may ask of the adapter, and the loading of its client library."""

import re
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from weir_core.errors import TransientError, WaitingError
from weir_core.net.threads import in_thread

MAX_REPLY_BYTES = 256 << 10

_MILLION_ROUNDS = re.compile(rb"i=\s*\+?(?:[0-9]_?){7}")


def too_large() -> TransientError:
    return TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_REPLY_BYTES >> 10} KiB")


def vet_scram(challenge: bytes) -> None:
    """The server chooses how often the password is hashed, and the libraries hash it on the event loop."""
    if _MILLION_ROUNDS.search(challenge):
        message = (
            "authentication failed: the server asks for a million SCRAM iterations or more, which is over the limit"
        )
        raise TransientError("AuthenticationFailed", message)


def no_tls() -> TransientError:
    return TransientError("TLSFailed", "the server does not offer TLS; turn it on there, or off in the Connection")


class Library:
    """A source's `client` module, which alone imports the library."""

    def __init__(self, source: str, package: str) -> None:
        """Raises WaitingError."""
        if find_spec(package) is None:
            raise WaitingError("MissingLibrary", f"this source needs {package}; install the {source} extra")
        self._name = f"metrics_adapter.sources.{source}.client"
        self._module: ModuleType | None = None

    async def load(self) -> ModuleType:
        self._module = self._module or await in_thread(import_module, self._name)
        return self._module
