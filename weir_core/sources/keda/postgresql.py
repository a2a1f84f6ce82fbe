"""KEDA's `postgresql` trigger."""

from metrics_adapter.sources.postgresql.dsn import TLS_MODES
from weir_core.sources.keda.databases import no_pod_identity, server
from weir_core.sources.keda.trigger import AUTH_ENV, Json, Mapped, Order, Remark, Trigger

_ORDER: Order = ("auth", "metadata")
_VERIFIED = "Weir verifies the server's certificate and name whenever it uses TLS; give a private CA as tls.ca"


def map_trigger(trigger: Trigger) -> Mapped:
    no_pod_identity(trigger)
    if string := trigger.secret("connection", order=AUTH_ENV):
        trigger.drop("host", "port", "userName", "password", "dbName", "sslmode", why="connection comes first")
        trigger.remarks.append(Remark(None, _VERIFIED, False))
        system: Json = {"connectionString": string}
    else:
        system = server(trigger, _ORDER) | {
            "username": trigger.value("userName", order=_ORDER) or trigger.missing("userName"),
            "password": trigger.secret("password", order=AUTH_ENV),
            "tls": _tls(trigger),
        }
    threshold, activation = trigger.threshold("targetQueryValue"), trigger.number("activationTargetQueryValue")
    return Mapped("postgresql", system, {"query": trigger.required("query")}, threshold, activation)


def _tls(trigger: Trigger) -> Json | None:
    mode = trigger.required("sslmode", order=_ORDER)
    if mode not in TLS_MODES:
        trigger.refuse("sslmode", f"must be one of {', '.join(TLS_MODES)}")
    if TLS_MODES[mode] == "offered":
        trigger.lose("sslmode", why=f"TLS is now required; take tls out if the server has none. {_VERIFIED}")
    elif mode in ("require", "verify-ca"):
        trigger.lose("sslmode", why=_VERIFIED)
    return None if mode == "disable" else {}
