"""The three kinds of failure, sorted by what should happen next.

A reason is stable and fit for a condition. A message names the cause and the cure, and never holds a secret or an
upstream response body, so it may go into any log, event or status.
"""


class WeirError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


class InvalidError(WeirError):
    """Only a change to the object itself can help; trying again cannot."""


class WaitingError(WeirError):
    """Something else must appear or change first."""


class TransientError(WeirError):
    """The same call may succeed later."""
