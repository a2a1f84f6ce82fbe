"""KEDA's `nats-jetstream` trigger, and `stan`, which it replaced."""

import re

from weir_core.sources.keda.trigger import Mapped, Order, Trigger

_ENDPOINT = "natsServerMonitoringEndpoint"
_ORDER: Order = ("auth", "metadata")


def map_trigger(trigger: Trigger) -> Mapped:
    if trigger.type == "stan":
        why = "NATS Streaming (stan) is gone, from KEDA too; JetStream replaces it: move to a nats-jetstream trigger"
        trigger.refuse("", why)
    address = trigger.required(_ENDPOINT, order=_ORDER)
    if not re.fullmatch(r"(\[[0-9A-Fa-f:.]+\]|[-A-Za-z0-9_.]+)(:[0-9]{1,5})?", address):
        trigger.refuse(_ENDPOINT, "must be HOST:PORT")
    if account := trigger.text("accountID", order=_ORDER):
        trigger.drop("account", why="accountID names the account")
    monitoring = {
        "url": f"{'https' if trigger.flag('useHttps') else 'http'}://{address}",
        "account": account or trigger.required("account", order=_ORDER),
    }
    query = {"stream": trigger.required("stream"), "consumer": trigger.required("consumer")}
    threshold, activation = trigger.number("lagThreshold", default=10), trigger.number("activationLagThreshold")
    return Mapped("nats", {"monitoring": monitoring}, query, threshold, activation)
