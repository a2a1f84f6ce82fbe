"""Limits on what a database server may ask of the adapter."""

import re

from weir_core.net.resolving import RefusedError

MAX_REPLY_BYTES = 256 << 10
NO_TLS = ("TLSFailed", "the server does not offer TLS; turn it on there, or off in the Connection")

_MILLION_ROUNDS = re.compile(rb"i=\s*\+?(?:[0-9]_?){7}")


def vet_scram(challenge: bytes) -> None:
    """The server chooses how often the password is hashed, and the libraries hash it on the event loop."""
    if _MILLION_ROUNDS.search(challenge):
        message = (
            "authentication failed: the server asks for a million SCRAM iterations or more, which is over the limit"
        )
        raise RefusedError("AuthenticationFailed", message)
