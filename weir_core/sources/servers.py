"""What the HTTP sources share that log in with a password, or have several servers to ask."""

from typing import Annotated

from weir_core.resources.access import HttpSystem, Url
from weir_core.resources.base import Field
from weir_core.resources.declaration import AUTH, METADATA, Json, Order, Trigger

MAX_FALLBACKS = 15


class RedundantSystem(HttpSystem):
    fallback_urls: Annotated[tuple[Url, ...], Field(max_length=MAX_FALLBACKS)] = ()
    """Other servers to ask when that one fails."""


def map_urls(trigger: Trigger, key: str, order: Order = METADATA) -> Json:
    """A RedundantSystem from URLs with commas between them."""
    given, others = trigger.find(key, order=order), list[str]()
    if given and given.text and not given.reference:
        first, *others = trigger.items(key, order=order) or trigger.missing(key)
        if any("@" in url for url in others):
            trigger.refuse(key, "must hold no login; give that as username and password")
        trigger.rewrite(key, first)
        order = METADATA
    return trigger.http_system(key, order=order) | {"fallbackUrls": others or None}


def map_password_system(trigger: Trigger, url_key: str, login_order: Order) -> Json:
    """An HttpSystem for a trigger with no `authModes`: it has a password, and may have a client certificate."""
    system = trigger.http_system(url_key)
    system["basicAuth"] = trigger.user_and_password(login_order)
    if system.get("url", "").startswith("https:") and trigger.find("cert", order=AUTH):
        system["tls"] = trigger.tls()
    return system
