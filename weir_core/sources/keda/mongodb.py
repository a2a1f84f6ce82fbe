"""KEDA's `mongodb` trigger."""

from weir_core.sources.keda.databases import no_pod_identity, server
from weir_core.sources.keda.logins import tls
from weir_core.sources.keda.trigger import ANYWHERE, AUTH, Json, Mapped, Order, Trigger

_ORDER: Order = ("auth", "metadata")


def map_trigger(trigger: Trigger) -> Mapped:
    no_pod_identity(trigger)
    # KEDA counts 0 in a collection that does not exist, and MongoDB makes one only with its first document.
    query = {"collection": trigger.required("collection"), "filter": trigger.required("query"), "onMissing": "Zero"}
    if string := trigger.secret("connectionString", order=ANYWHERE):
        trigger.drop("scheme", "host", "port", "username", "password", why="connectionString comes first")
        system: Json = {"connectionString": string}
        query["database"] = trigger.required("dbName", order=_ORDER)
    else:
        system = _from_parts(trigger)
    if trigger.choice("tls", among=("disable", "enable"), order=AUTH) == "enable":
        system["tls"] = tls(trigger)
    else:
        trigger.drop("ca", "cert", "key", "keyPassword", why="tls is not enabled")
    return Mapped("mongodb", system, query, trigger.threshold("queryValue"), trigger.number("activationQueryValue"))


def _from_parts(trigger: Trigger) -> Json:
    if not trigger.find("dbName", order=_ORDER):
        trigger.missing("dbName")
    system = server(trigger, _ORDER) | {
        "username": trigger.value("username", order=_ORDER) or trigger.missing("username"),
        "password": trigger.secret("password", order=ANYWHERE) or trigger.missing("password"),
    }
    if trigger.choice("scheme", among=("mongodb", "mongodb+srv"), order=_ORDER) == "mongodb":
        return system
    trigger.drop("port", why="the SRV records give the ports")
    return {name: part for name, part in system.items() if name not in ("port", "portFrom")} | {"srv": True}
