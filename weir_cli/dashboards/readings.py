"""The dashboard that reads the adapter's Readings through kube-apiserver, and so needs no Prometheus.

The jq programs have no variables, since Grafana fills in whatever starts with `$`.
"""

from weir_cli.dashboards.grafana import (
    Column,
    Json,
    Rows,
    dashboard,
    readings_source,
    rows_table,
    rows_variable,
    text_variable,
)

_ALL, _ONE = "/readings", "/namespaces/${namespace}/readings/${autoscaler}"
_SELECTED = {"labelSelector": "${selector}"}

# The first finding is the state. Its rank puts the rows with a fault first, and those that are limited next.
_STATES = """
def condition(kind): .conditions[]? | select(.type == kind);
def fault(kind; text): condition(kind) | select(.status == "False") | {rank: 0, state: .reason, cause: text};
def errors: .signals[] | select(.error) | {state: .error.reason, cause: ("signal " + .name + ": " + .error.message)};
def findings:
  (.error // empty | {rank: 0, state: .reason, cause: .message}),
  (condition("Ready") | select(.status != "True") | {rank: 0, state: .reason})
    + {cause: (["It is not Ready", (errors | .cause)] | join("; "))},
  (errors | select(.state != "Warming")) + {rank: 0},
  fault("SignalsHealthy"; "A signal is not healthy"),
  fault("ReplicasReady"; "Fewer replicas run than were asked for"),
  fault("ObjectiveMet"; "Records wait longer than maxDelay"),
  (select(.conditions | not) | {rank: 0, state: "NotSeenYet", cause: "No controller has seen it"}),
  errors + {rank: 1},
  (condition("Active") | select(.reason == "Idle") | {rank: 2, state: .reason, cause: "No signal is awake"}),
  (condition("ScalingLimited") | select(.status == "True")
    | {rank: 1, state: .reason, cause: "This holds or limits the count"}),
  (condition("Ready") | select(.reason == "Previewing") | {rank: 2, state: .reason, cause: "Weir only recommends"}),
  {rank: 2, state: "OK"};
[.items[] | first(findings) + (.metadata | {namespace, name}) + {wish, granted, replicas, readyReplicas, limit}]
| sort_by(.rank, .namespace, .name)
"""
_AUTOSCALERS = (
    Column("Autoscaler", "name", "string"),
    Column("Namespace", "namespace", "string"),
    Column("State", "state", "string"),
    Column("Cause", "cause", "string"),
    Column("Wish", "wish"),
    Column("Granted", "granted"),
    Column("Replicas", "replicas"),
    Column("Ready", "readyReplicas"),
    Column("Limit", "limit", "string"),
)
_SIGNALS = (
    Column("Signal", "name", "string"),
    Column("Value", "value"),
    Column("Unit", "unit", "string"),
    Column("Age", "ageSeconds", unit="s"),
    Column("Wish", "wish"),
    Column("Delay", "delaySeconds", unit="s"),
    Column("maxDelay", "maxDelaySeconds", unit="s"),
    Column("Arriving", "arrivalRate", unit="cps"),
    Column("Consumed", "consumptionRate", unit="cps"),
    Column("Error or notes", "remarks", "string"),
)
_PARTITIONS = (
    Column("Signal", "signal", "string"),
    Column("Topic", "topic", "string"),
    Column("Partition", "partition"),
    Column("Lag", "lag"),
    Column("Oldest record", "oldestRecordAgeSeconds", unit="s"),
    Column("Committed", "committed"),
    Column("End", "end"),
)
_CHOOSE = {
    "Show its signals and partitions": "/d/weir-readings?var-namespace=${__data.fields.Namespace}"
    "&var-autoscaler=${__data.fields.Autoscaler}&${readings:queryparam}&${selector:queryparam}"
}


def _names(path: str, field: str) -> Rows:
    return Rows(path, f"[.items[].metadata | {{{field}}}] | unique", [Column(field, field, "string")], _SELECTED)


def readings() -> Json:
    remarks = '[.error // empty, .notes[]? | .reason + ": " + .message] | join("; ")'
    panels = [
        rows_table(
            "Autoscalers",
            "Every Autoscaler and JobScaler as it is now, those with a fault first. An empty cell is unknown. "
            "The troubleshooting page has each state's cure.",
            Rows(_ALL, _STATES, _AUTOSCALERS, _SELECTED),
            12,
            _CHOOSE,
        ),
        rows_table(
            "Signals of $namespace/$autoscaler",
            "What each signal measures and wishes for, or why it has no value.",
            Rows(_ONE, f"[.signals[] | del(.partitions) + {{remarks: ({remarks})}}]", _SIGNALS),
            6,
        ),
        rows_table(
            "Partitions of $namespace/$autoscaler",
            "The partitions of its Kafka signals, the largest lag first. One far above the rest is hot or stuck.",
            Rows(_ONE, "[.signals[] | {signal: .name} + .partitions[]?] | sort_by(-(.lag // 0))", _PARTITIONS),
            12,
        ),
    ]
    variables = [
        readings_source(),
        text_variable("selector", "A label selector for Autoscalers, such as team=payments"),
        rows_variable("namespace", _names(_ALL, "namespace")),
        rows_variable("autoscaler", _names("/namespaces/${namespace}/readings", "name")),
    ]
    return dashboard("weir-readings", "Weir / Readings", variables, panels)
