"""KEDA's `mysql` trigger."""

from weir_core.sources.keda.databases import no_pod_identity, server
from weir_core.sources.keda.trigger import AUTH_ENV, METADATA_AUTH, Json, Mapped, Trigger


def map_trigger(trigger: Trigger) -> Mapped:
    no_pod_identity(trigger)
    trigger.drop("metricName", why="the metric is named after the signal")
    if string := trigger.secret("connectionString", order=AUTH_ENV):
        trigger.drop("host", "port", "username", "password", "dbName", why="connectionString comes first")
        system: Json = {"connectionString": string}
    else:
        system = server(trigger, METADATA_AUTH) | {
            "username": trigger.value("username", order=("metadata", "auth", "env")) or trigger.missing("username"),
            "password": trigger.secret("password", order=AUTH_ENV),
        }
    threshold, activation = trigger.threshold("queryValue"), trigger.number("activationQueryValue")
    return Mapped("mysql", system, {"query": trigger.required("query")}, threshold, activation)
