"""The three kinds of failure, sorted by what should happen next.

A reason is stable and fit for a condition. A message names the cause and the cure, and never holds a secret or an
upstream response body, so it may go into any log, event or status. It is one printable line, whatever name it quotes.
"""

from weir_core.text import printable


class WeirError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        self.reason = reason
        self.message = printable(message)
        super().__init__(self.message)


class InvalidError(WeirError):
    """Only a change to the object itself can help; trying again cannot."""


class WaitingError(WeirError):
    """Something else must appear or change first."""


class TransientError(WeirError):
    """The same call may succeed later."""
