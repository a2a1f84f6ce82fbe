"""KEDA's `external` and `external-push` triggers."""

import re
from decimal import Decimal

from weir_core.resources.access import HOST_PORT_PATTERN
from weir_core.sources.keda.logins import tls
from weir_core.sources.keda.trigger import AUTH, Given, Json, Mapped, Trigger

_OUT_OF_REACH = Decimal(10**15)
"""An activation that no value passes, which leaves waking to IsActive."""
_SECRET_NAME = re.compile(r"(?i)passw|pwd|secret(?!name)|token|credential|connection|(api|access|account|private).?key")
_SECRET_TEXT = re.compile(r"(?i)://[^/\s]*@|(password|pwd|key|token|sig)=")


def map_trigger(trigger: Trigger) -> Mapped:
    address = re.sub(r"^(dns|passthrough):///", "", trigger.required("scalerAddress"))
    if not re.fullmatch(HOST_PORT_PATTERN, address):
        trigger.refuse("scalerAddress", "must be HOST:PORT")
    system: Json = {"address": address}
    if trigger.flag("enableTLS") or trigger.find("caCert", "tlsClientCert", order=AUTH):
        system["tls"] = tls(trigger, "caCert", "tlsClientCert", "tlsClientKey")
    private, public = _metadata(trigger)
    query = {
        "metadata": public or None,
        # Only the plug-in knows its target, so the signal is a replica count. A formula takes the plain value.
        "divideByTarget": not trigger.for_formula or None,
        "onInactive": "Keep",
        "push": trigger.type == "external-push" or None,
    }
    activation = Decimal(0) if trigger.for_formula else _OUT_OF_REACH
    return Mapped("grpc", system | {"metadata": private or None}, query, Decimal(1), activation)


def _metadata(trigger: Trigger) -> tuple[list[Json], list[Json]]:
    """The Connection's entries and the signal's. As in KEDA, `xFromEnv` gets the variable's value."""
    private, public = [], []
    for key in sorted(trigger.metadata):
        if key.endswith("FromEnv"):
            given = trigger.find(key.removesuffix("FromEnv"), order=("env",))
        else:
            given = trigger.find(key) or Given(None, "")
        if given is None:
            continue
        if given.reference:
            private.append({"name": key} | given.reference)
        elif given.text is None or (given.text and (_SECRET_NAME.search(key) or _SECRET_TEXT.search(given.text))):
            private.append({"name": key} | trigger.conceal(re.sub(r"[^-._a-zA-Z0-9]", "-", key), given))
        else:
            public.append({"name": key, "value": given.text})
    return private, public
