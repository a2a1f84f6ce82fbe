"""What MongoDB's error codes mean. The server's own text may quote data, so it is never passed on."""

from weir_core.errors import TransientError

UNAUTHORIZED = 13

_MEANINGS = {
    (2, 9, 14, 168, 51091): ("QueryFailed", "the filter is not valid, or has an operator that a count cannot use"),
    (11, 18, 334): ("AuthenticationFailed", "authentication failed; check the user, the password and authSource"),
    (UNAUTHORIZED,): ("AccessDenied", "the server denied access; the user needs the find action on the collection"),
    (27,): ("QueryFailed", "the filter needs an index that does not exist"),
    (50, 262): ("Timeout", "the server stopped the count at its time limit; add an index, or raise refreshInterval"),
    (73,): ("QueryFailed", "the name of the database or the collection is not valid"),
    (91, 189, 10107, 11600, 11602, 13435, 13436): ("Unreachable", "the server is stopping, or is not the primary"),
    (8000,): ("AuthenticationFailed", "Atlas refused the login or the request; check the user and its rights"),
}
_BY_CODE = {code: meaning for codes, meaning in _MEANINGS.items() for code in codes}
_OTHER = ("QueryFailed", "the server reports an error")


def explain(code: object) -> TransientError:
    if not isinstance(code, int):
        return TransientError(*_OTHER)
    reason, meaning = _BY_CODE.get(code, _OTHER)
    return TransientError(reason, f"MongoDB error {code}: {meaning}")
