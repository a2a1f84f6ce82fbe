"""KEDA's `prometheus` trigger."""

import re

from weir_core.resources.connection import OWN_PARAMETERS
from weir_core.sources.keda.logins import aws, http_system
from weir_core.sources.keda.trigger import METADATA_AUTH, Json, Mapped, Trigger

# Those of Prometheus, Thanos and VictoriaMetrics. Any other is taken for a secret.
_PLAIN_PARAMETERS = (
    *("namespace", "lookback_delta", "limit", "stats", "dedup", "partial_response", "max_source_resolution", "engine"),
    *("replicaLabels[]", "storeMatch[]", "step", "nocache", "latency_offset", "extra_label", "deny_partial_response"),
)


def map_trigger(trigger: Trigger) -> Mapped:
    trigger.drop("timeout", why="a read may take the Connection's refreshInterval, and at least 5s")
    system = http_system(trigger, "serverAddress") | {"queryParameters": _parameters(trigger) or None}
    headers = system["headers"] or []
    if (tenant := trigger.text("cortexOrgID")) and all(each["name"].lower() != "x-scope-orgid" for each in headers):
        system["headers"] = [*headers, {"name": "X-Scope-OrgID", "value": tenant}]
    provider = trigger.identity("provider")
    if provider not in ("", "none", "aws", "aws-eks"):
        trigger.refuse("provider", "of the pod identities, Weir has only AWS for Prometheus; use oauth or a token")
    signed = trigger.find("awsRegion", order=METADATA_AUTH) or provider.startswith("aws")
    if signed and not trigger.items("authModes", "authMode", order=METADATA_AUTH):
        system["aws"] = aws(trigger)
    else:
        trigger.drop("awsRegion", "identityOwner", why="requests are not signed for AWS")
    query = {"query": trigger.required("query")}
    if trigger.flag("ignoreNullValues", default=True):
        query |= {"onEmpty": "Zero", "onNaN": "Zero"}
    return Mapped("prometheus", system, query, trigger.threshold("threshold"), trigger.number("activationThreshold"))


def _parameters(trigger: Trigger) -> list[Json]:
    namespace, given = trigger.text("namespace"), trigger.find("queryParameters")
    parameters: list[Json] = [{"name": "namespace", "value": namespace}] if namespace else []
    for name, text in sorted(trigger.pairs("queryParameters").items()):
        assert given is not None
        if name in OWN_PARAMETERS:
            trigger.drop("queryParameters", why=f"{name} is Weir's to set")
        elif name in _PLAIN_PARAMETERS:
            parameters.append({"name": name, "value": text})
        else:
            key = "parameter-" + re.sub(r"[^-._a-zA-Z0-9]", "_", name)
            parameters.append({"name": name} | trigger.conceal(key, given, f"the parameter {name}"))
    return parameters
