"""What ActiveMQ Classic and Artemis have in common: a queue is an MBean, which Jolokia serves over HTTP."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal
from urllib.parse import unquote

from weir_core.resources.base import Field
from weir_core.resources.declaration import Json, Order, Query, Trigger
from weir_core.sources.servers import map_password_system

Name = Annotated[str, Field(min_length=1, max_length=512)]

_PROPERTY = re.compile(r'([-\w]+)=(?:"([^"]*)"|([^,"]*))(?:,|$)')


class BrokerQueue(Query):
    broker: Name
    """The broker's name."""
    queue: Name
    """The queue's name."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What it means when the broker runs, and has no such queue."""


def map_system(trigger: Trigger, template_key: str, path: str, login_order: Order) -> Json:
    """`path` is where Jolokia is if there is no template. Call it last, since it cuts the template short."""
    if template := trigger.text(template_key):
        why = f"{template_key} comes first"
        trigger.drop("managementEndpoint", "brokerName", "brokerAddress", "destinationName", "queueName", why=why)
        key, url = template_key, template.partition("/read/")[0]
    else:
        key, url = "managementEndpoint", f"http://{trigger.required('managementEndpoint')}{path}"
    trigger.rewrite(key, url)
    system = map_password_system(trigger, key, login_order)
    if origin := trigger.text("corsHeader"):
        system["headers"] = [{"name": "Origin", "value": origin}]
    return system


def read_template(trigger: Trigger, key: str, attribute: str, needed: Mapping[str, str]) -> dict[str, str]:
    """The properties of the MBean in a Jolokia URL. `needed` has a pattern for each."""
    template = trigger.required(key)
    if "<<" in template or "{{" in template:
        trigger.refuse(key, "must be a whole URL, with no placeholder left in it")
    found = re.fullmatch(rf".+?/read/org\.apache\.activemq[.\w]*:(.+)/{attribute}/?", unquote(template))
    name = re.sub("!(.)", r"\1", found[1]) if found else ""  # Jolokia's escape, as in !/
    properties = {part: quoted or plain for part, quoted, plain in _PROPERTY.findall(name)}
    if not all(re.fullmatch(pattern, properties.get(part, "")) for part, pattern in needed.items()):
        trigger.refuse(key, f"must be a Jolokia URL that reads a queue's {attribute}, by {', '.join(needed)}")
    return properties
