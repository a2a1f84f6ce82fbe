"""KEDA's `prometheus` trigger."""

from metrics_adapter.sources.keda import METADATA_AUTH, Mapped, Trigger
from metrics_adapter.sources.keda_logins import aws, http_system


def map_trigger(trigger: Trigger) -> Mapped:
    for key in ("namespace", "queryParameters"):
        if trigger.find(key):
            trigger.refuse(key, "Weir sends only the query, and the answer may depend on this; move it into the query")
    trigger.drop("timeout", why="a read may take the Connection's refreshInterval, and at least 5s")
    system = http_system(trigger, "serverAddress")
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
