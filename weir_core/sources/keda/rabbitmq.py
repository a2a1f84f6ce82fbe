"""KEDA's `rabbitmq` trigger."""

from decimal import Decimal
from urllib.parse import unquote, urlsplit

from weir_core.sources.keda.logins import oauth_client, tls, user_and_password, verified
from weir_core.sources.keda.trigger import AUTH, AUTH_ENV, METADATA_AUTH, Json, Mapped, Order, Remark, Trigger

_HOST: Order = ("metadata", "auth", "env")
_MEASURES = {
    "QueueLength": "Length",
    "MessageRate": "PublishRate",
    "DeliverGetRate": "DeliveryRate",
    "PublishedToDeliveredRatio": "RateRatio",
    "ExpectedQueueConsumptionTime": "DrainTime",
}
_COMBINE = {"sum": "Sum", "max": "Max", "avg": "Average"}


def map_trigger(trigger: Trigger) -> Mapped:
    trigger.drop("timeout", why="a read may take the Connection's refreshInterval, and at least 5s")
    trigger.drop("pageSize", why="Weir reads every page")
    if trigger.find("workloadIdentityResource", order=AUTH):
        trigger.refuse("workloadIdentityResource", "Weir has no Azure identity for RabbitMQ; use oauth or a password")
    system, scheme = _system(trigger)
    protocol = trigger.choice("protocol", among=("auto", "amqp", "http"), order=METADATA_AUTH)
    if scheme and protocol not in ("auto", scheme.removesuffix("s")):
        trigger.refuse("protocol", "does not agree with the scheme of host")
    amqp = protocol == "amqp" or scheme.startswith("amqp")
    measure, threshold = _measure(trigger)
    name, pattern, ready = (
        trigger.required("queueName"),
        trigger.flag("useRegex"),
        trigger.flag("excludeUnacknowledged"),
    )
    for key, used in (("useRegex", pattern), ("mode", measure != "Length"), ("oauthTokenURI", system.get("oauth"))):
        if amqp and used:
            trigger.refuse(key, "needs the management API, and host is for AMQP")
    if ready and measure == "DrainTime":
        trigger.lose("excludeUnacknowledged", why="DrainTime counts unacknowledged messages too")
    query: Json = {"queue": name}
    if pattern:
        combine = _COMBINE[trigger.choice("operation", among=tuple(_COMBINE))]
        query = {"queuePattern": name, "combine": combine, "onEmpty": "Zero"}
    else:
        trigger.drop("operation", why="there is only one queue")
    query["measure"] = measure if measure != "Length" else "Ready" if ready else None
    if query["measure"] is None and protocol != "http" and not scheme.startswith("http"):
        note = "by AMQP, which hides unacknowledged messages, it never idles; use the management API, or measure: Ready"
        trigger.remarks.append(Remark(None, note, False))
    activation = trigger.number("activationValue")
    if measure == "PublishRate" and activation:
        note = "any message in the queue keeps the signal awake, not only more than activationValue of them"
        trigger.remarks.append(Remark(None, note, False))
    return Mapped("rabbitmq", system, query, threshold, activation)


def _measure(trigger: Trigger) -> tuple[str, Decimal]:
    length, mode, value = trigger.number("queueLength"), trigger.text("mode"), trigger.number("value")
    if not mode and not value:
        return "Length", length or Decimal(20)
    if length:
        trigger.refuse("queueLength", "give either it, or mode and value")
    if not mode:
        trigger.missing("mode")
    return _MEASURES[trigger.choice("mode", among=tuple(_MEASURES))], trigger.threshold("value")


def _system(trigger: Trigger) -> tuple[Json, str]:
    """The Connection's fields, and the URL's scheme where that can be seen."""
    named = trigger.find("username", order=AUTH_ENV) or trigger.find("password", order=AUTH_ENV)
    system, scheme = _url(trigger, keep_login=not named)
    if named:
        system |= user_and_password(trigger, AUTH_ENV)
    if trigger.find("oauthTokenURI", order=AUTH):
        system["oauth"] = oauth_client(trigger)
    system["vhost"] = trigger.text("vhostName", order=METADATA_AUTH) or None
    if trigger.choice("tls", among=("disable", "enable"), order=AUTH) == "enable" and scheme not in ("amqp", "http"):
        system["tls"] = tls(trigger) or None
    else:
        verified(trigger)
        trigger.drop("ca", "cert", "key", "keyPassword", why="tls is not enabled, or the URL has no TLS")
    return system, scheme


def _url(trigger: Trigger, *, keep_login: bool) -> tuple[Json, str]:
    given = trigger.find("host", order=_HOST) or trigger.missing("host")
    if not given.text or "secretKeyRef" in (given.reference or {}) or (given.reference and "@" not in given.text):
        return trigger.address("url", "host", order=_HOST), ""
    try:
        url = urlsplit(given.text)
        if url.scheme not in ("amqp", "amqps", "http", "https") or "@" in url.path + url.query + url.fragment:
            raise ValueError
    except ValueError:
        trigger.refuse("host", "must be an amqp(s) or http(s) URL, with any password in it percent-encoded")
    if url.query:
        trigger.remarks.append(Remark(given.place, "the URL's query is dropped; TLS settings go in tls", False))
    system: Json = {"url": f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"}
    if keep_login and url.username and url.password:
        password = trigger.conceal("password", given, "the URL's password")
        system |= {"username": {"value": unquote(url.username)}, "password": password}
    return system, url.scheme
