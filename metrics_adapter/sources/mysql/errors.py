"""What MySQL's error numbers mean. The server's own text may quote data, so it is never passed on."""

from weir_core.errors import TransientError

TIME_LIMIT = "the server stopped the query at its time limit; make it faster, or raise refreshInterval"

_MEANINGS = {
    (1040, 1203, 1226): ("UpstreamError", "the server has too many connections, or the user is over a quota"),
    (1044, 1142, 1143, 1227, 1370): ("AccessDenied", "the server denied access; check the names and the user's rights"),
    (1045, 1698): ("AuthenticationFailed", "authentication failed; check the user, the password and tls"),
    (1046,): ("QueryFailed", "no database is chosen; name one in the Connection or in the query"),
    (1049,): ("NotFound", "the database does not exist"),
    (1053, 1927, 4031): ("Unreachable", "the server is stopping, or has ended the session"),
    (1054,): ("QueryFailed", "a column does not exist"),
    (1064, 1149): ("QueryFailed", "the query has a syntax error, or more than one statement"),
    (1129, 1130): ("AccessDenied", "the server takes no connections from the adapter's address"),
    (1146,): ("NotFound", "a table does not exist"),
    (1205,): ("Timeout", "the query waited too long for a lock"),
    (1242,): ("QueryFailed", "a subquery gives more than one row"),
    (1251, 2059): ("AuthenticationFailed", "authentication failed: Weir does not have the user's login plug-in"),
    (1290, 1792): ("QueryFailed", "the query writes or locks rows, and its transaction is read-only"),
    (1298,): ("InvalidConnection", "the server does not know the time_zone"),
    (1305,): ("QueryFailed", "a function does not exist"),
    (1317, 1969, 3024): ("Timeout", TIME_LIMIT),
    (1820, 1862, 3118): ("AuthenticationFailed", "the password has expired, or the account is locked"),
    (2003, 2006, 2013): ("Unreachable", "the connection to the server broke"),
    (3159,): ("TLSFailed", "the server takes only connections with TLS; set tls"),
}
_BY_NUMBER = {number: meaning for numbers, meaning in _MEANINGS.items() for number in numbers}


def explain(number: int) -> TransientError:
    reason, meaning = _BY_NUMBER.get(number, ("QueryFailed", "the server reports an error"))
    return TransientError(reason, f"MySQL error {number}: {meaning}")
