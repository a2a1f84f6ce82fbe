"""What a SQLSTATE means. The server's own text may quote data, so it is never passed on."""

import re

from weir_core.errors import TransientError

_WRITES = ("QueryFailed", "the query writes or locks rows, and its transaction is read-only")
# By the whole code, or else by its class.
_MEANINGS = {
    "08": ("Unreachable", "the connection failed"),
    "08P01": ("UpstreamError", "the server or its pooler refused the request or the login"),
    "0A": ("QueryFailed", "the query uses what the server does not support here, such as a write"),
    "21": ("QueryFailed", "a subquery gives more than one row"),
    "22": ("QueryFailed", "a value in the query or its data is not valid for its type"),
    "22012": ("QueryFailed", "the query divides by zero"),
    "25": _WRITES,
    "28": ("AuthenticationFailed", "authentication failed; check the user, pg_hba.conf and whether it needs tls"),
    "28P01": ("AuthenticationFailed", "authentication failed; check the user and the password"),
    "3D": ("NotFound", "the database does not exist"),
    "3F": ("NotFound", "a schema does not exist"),
    "40": ("QueryFailed", "the query was in conflict with another transaction, or with a standby's recovery"),
    "42": ("QueryFailed", "the query is not valid"),
    "42501": ("AccessDenied", "the server denied access; check the user's rights"),
    "42601": ("QueryFailed", "the query has a syntax error, or more than one statement"),
    "42703": ("QueryFailed", "a column does not exist"),
    "42883": ("QueryFailed", "a function or an operator does not exist for these types"),
    "42P01": ("NotFound", "a table does not exist"),
    "53": ("UpstreamError", "the server is out of memory, disk or another resource"),
    "53300": ("UpstreamError", "the server has too many connections"),
    "54": ("QueryFailed", "the query is over one of the server's limits"),
    "55P03": ("Timeout", "the query waited too long for a lock"),
    "57": ("Unreachable", "the server is starting or stopping, or has ended the session"),
    "57014": ("Timeout", "the server stopped the query at its time limit; make it faster, or raise refreshInterval"),
    "P0": ("QueryFailed", "a function raised an error"),
}
_OTHER = ("QueryFailed", "the server reports an error")


def explain(sqlstate: object) -> TransientError:
    if not isinstance(sqlstate, str) or not re.fullmatch("[0-9A-Z]{5}", sqlstate):
        return TransientError(*_OTHER)
    reason, meaning = _MEANINGS.get(sqlstate) or _MEANINGS.get(sqlstate[:2], _OTHER)
    return TransientError(reason, f"SQLSTATE {sqlstate}: {meaning}")
