"""What SQL Server's error numbers mean. The server's own text may quote data, so it is never passed on."""

from collections.abc import Sequence

from weir_core.errors import TransientError

_MEANINGS = {
    (102, 105, 156): ("QueryFailed", "the query has a syntax error"),
    (207,): ("QueryFailed", "a column does not exist"),
    (208,): ("NotFound", "a table does not exist"),
    (229, 230, 297, 300, 916): ("AccessDenied", "the server denied access; check the user's rights"),
    (1205,): ("QueryFailed", "the query was chosen to end a deadlock"),
    (1222,): ("Timeout", "the query waited too long for a lock"),
    (4060,): ("NotFound", "the database does not exist, or the user may not open it"),
    (18452, 18456): ("AuthenticationFailed", "authentication failed; check the user and the password"),
    (18470, 18486, 18487, 18488): ("AuthenticationFailed", "the password has expired, or the login is locked"),
    (10928, 10929, 40197, 40501, 40613): ("UpstreamError", "the database is busy, paused or moving"),
    (40615,): ("AccessDenied", "the server's firewall takes no connections from the adapter's address"),
}
_BY_NUMBER = {number: meaning for numbers, meaning in _MEANINGS.items() for number in numbers}


def explain(numbers: Sequence[int]) -> TransientError:
    """Of several errors, the first is the cause."""
    reason, meaning = _BY_NUMBER.get(numbers[0], ("QueryFailed", "the server reports an error"))
    return TransientError(reason, f"SQL Server error {numbers[0]}: {meaning}")
