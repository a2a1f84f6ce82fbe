"""KEDA's `redis`, `redis-cluster` and `redis-sentinel` triggers, and their `-streams` forms."""

from weir_core.net.resolving import bracketed
from weir_core.sources.keda.logins import tls
from weir_core.sources.keda.trigger import AUTH, Json, Mapped, Order, Trigger

_AUTH_BEFORE_ENV: Order = ("metadata", "auth", "env")
_ENV_BEFORE_AUTH: Order = ("metadata", "env", "auth")


def map_trigger(trigger: Trigger) -> Mapped:
    system = _system(trigger)
    if not trigger.type.endswith("-streams"):
        length, activation = trigger.number("listLength", default=5), trigger.number("activationListLength")
        return Mapped("redis", system, {"key": trigger.required("listName")}, length, activation)
    query = {"key": trigger.required("stream")}
    if not (group := trigger.text("consumerGroup")):
        trigger.drop("lagCount", "pendingEntriesCount", why="without consumerGroup, the stream's length is counted")
        threshold = trigger.number("streamLength", default=5)
    elif threshold := trigger.number("lagCount"):
        trigger.drop("streamLength", "pendingEntriesCount", why="with lagCount, the group's lag is counted")
        query |= {"consumerGroup": group, "count": "Lag"}
    else:
        trigger.drop("streamLength", why="with consumerGroup, the pending entries are counted")
        query |= {"consumerGroup": group, "count": "Pending"}
        threshold = trigger.number("pendingEntriesCount", default=5)
    return Mapped("redis", system, query, threshold, trigger.number("activationLagCount"))


def _system(trigger: Trigger) -> Json:
    system = _addresses(trigger) | _login(trigger, "username", "password", _ENV_BEFORE_AUTH)
    system["tls"] = _tls(trigger)
    if "sentinel" in trigger.type:
        login = _login(trigger, "sentinelUsername", "sentinelPassword", _AUTH_BEFORE_ENV)
        system["sentinel"] = {"master": trigger.required("sentinelMaster", order=_AUTH_BEFORE_ENV), **login}
    else:
        trigger.drop("sentinelMaster", "sentinelUsername", "sentinelPassword", why="this type asks no sentinel")
    if "cluster" in trigger.type:
        trigger.drop("databaseIndex", why="a cluster has only database 0")
        return system | {"cluster": True}
    if "sentinel" not in trigger.type and "addresses" in system:
        system["addresses"] = system["addresses"][:1]  # the only one that KEDA uses
    return system | {"database": trigger.integer("databaseIndex") or None}


def _addresses(trigger: Trigger) -> Json:
    found: Json = {"addresses": []}
    if trigger.find("address", "addresses", order=_AUTH_BEFORE_ENV):
        found = trigger.address("addresses", "address", "addresses", order=_AUTH_BEFORE_ENV, many=True)
    if "addressesFrom" in found:
        trigger.drop("host", "hosts", "port", "ports", why="the address is enough")
        return found
    hosts, ports = (trigger.items(key, f"{key}s", order=_ENV_BEFORE_AUTH) for key in ("host", "port"))
    if hosts and ports:
        if len(hosts) != len(ports):
            trigger.refuse("ports", "give one port for each host")
        pairs = zip(hosts, ports, strict=True)
        found["addresses"] += [f"{bracketed(host)}:{port}" for host, port in pairs]
    return found if found["addresses"] else trigger.missing("port" if hosts else "address")


def _login(trigger: Trigger, user_key: str, password_key: str, order: Order) -> Json:
    if password := trigger.secret(password_key, order=order):
        return {"username": trigger.value(user_key, order=order), "password": password}
    trigger.drop(user_key, why="without a password there is no login")
    return {}


def _tls(trigger: Trigger) -> Json | None:
    in_auth = trigger.choice("tls", among=("", "enable", "disable"), order=AUTH)
    if in_auth and trigger.find("enableTLS"):
        trigger.refuse("enableTLS", "the authentication sets tls too; keep one of them")
    if in_auth == "enable" or trigger.flag("enableTLS"):
        return tls(trigger, cert="Cert" if trigger.find("Cert", order=AUTH) else "cert")
    trigger.drop("ca", "Cert", "cert", "key", "keyPassword", "unsafeSsl", why="TLS is off")
    return None
