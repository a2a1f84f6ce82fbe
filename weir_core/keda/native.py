"""An HPA's `behavior` and metrics, from every version of the API, as autoscaling/v2 writes them."""

from weir_core.keda.fields import Field, Report
from weir_core.resources.declaration import Json

_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
_TARGETS = {"Utilization": "averageUtilization", "AverageValue": "averageValue", "Value": "value"}
# But for an Object metric, the HPA ignores a target's type and takes the first of these that is set.
_HEEDED = {
    "Resource": ("AverageValue", "Utilization"),
    "ContainerResource": ("AverageValue", "Utilization"),
    "Pods": ("AverageValue",),
    "External": ("AverageValue", "Value"),
}
# The first that is set decides. `averageValue` is that of an Object metric, whose `targetValue` is then 0.
_OLD_TARGETS = {
    "targetAverageUtilization": "Utilization",
    "averageValue": "AverageValue",
    "targetAverageValue": "AverageValue",
    "targetValue": "Value",
}


def behavior(field: Field, report: Report) -> Json:
    report.others(field, ("scaleUp", "scaleDown"))
    return {way: _rules(field[way], report) for way in ("scaleUp", "scaleDown") if field[way]}


def _rules(rules: Field, report: Report) -> Json:
    report.others(rules, ("stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"))
    policies = []
    for each in rules["policies"].each():
        report.others(each, ("type", "value", "periodSeconds"))
        policies.append({"type": each["type"].required()} | {k: each[k].integer() for k in ("value", "periodSeconds")})
    window, tolerance = rules["stabilizationWindowSeconds"], rules["tolerance"]
    return {
        "stabilizationWindowSeconds": window.integer() if window else None,
        "selectPolicy": rules["selectPolicy"].text() or None,
        "policies": policies or None,
        "tolerance": tolerance.quantity() if tolerance else None,
    }


def target(kind: str, amount: Field) -> Json:
    return {"type": kind, _TARGETS[kind]: amount.integer() if kind == "Utilization" else amount.quantity()}


def resource_metric(name: str, container: str, goal: Json) -> Json:
    if container:
        source = {"name": name, "container": container, "target": goal}
        return {"type": "ContainerResource", "containerResource": source}
    return {"type": "Resource", "resource": {"name": name, "target": goal}}


def metric(field: Field, report: Report, *, old: bool) -> Json:
    """`old` is the form of v2beta1, which the annotation of v1 has too."""
    kind = field["type"].choice(_SOURCES)
    report.others(field, ("type", _SOURCES[kind]))
    source = field[_SOURCES[kind]]
    goal = _old_target(source) if old else _target(kind, source["target"], report)
    aims = tuple(_OLD_TARGETS) if old else ("target",)
    if kind.endswith("Resource"):
        report.others(source, ("name", *aims, *(["container"] if kind != "Resource" else [])))
        container = source["container"].required() if kind != "Resource" else ""
        return resource_metric(source["name"].required(), container, goal)
    described = "target" if old else "describedObject"
    if old:
        naming: tuple[str, ...] = ("metricName", "metricSelector" if kind == "External" else "selector")
        name, selector = (source[key] for key in naming)
    else:
        naming, name, selector = ("metric",), source["metric"]["name"], source["metric"]["selector"]
        report.others(source["metric"], ("name", "selector"))
    report.others(source, (*naming, *aims, *([described] if kind == "Object" else [])))
    body = {"metric": {"name": name.required(), "selector": _selector(selector)}, "target": goal}
    if kind == "Object":
        parts = source[described].entries().items()  # people copy `/v1` from the metrics API's answers
        body["describedObject"] = {key: each.text().removeprefix("/") or None for key, each in parts}
    return {"type": kind, _SOURCES[kind]: body}


def _target(source: str, field: Field, report: Report) -> Json:
    kind = field["type"].choice(_TARGETS)
    heeded = next((each for each in _HEEDED.get(source, ()) if field[_TARGETS[each]].text("0") != "0"), kind)
    if heeded != kind:
        report.note(field["type"], f"it becomes {heeded}: the HPA goes by the {_TARGETS[heeded]} beside it")
        kind = heeded
    for key, other in field.entries().items():
        if key not in ("type", _TARGETS[kind]) and other.text() != "0":  # the API server's conversion leaves a 0
            report.lose(other, f"a target of type {kind} takes only {_TARGETS[kind]}")
    return target(kind, field[_TARGETS[kind]])


def _old_target(source: Field) -> Json:
    found = next((key for key in _OLD_TARGETS if source[key]), None) or source.refuse("has no target")
    return target(_OLD_TARGETS[found], source[found])


def _selector(field: Field) -> Json | None:
    if not field:
        return None
    labels = {key: each.text() for key, each in field["matchLabels"].entries().items()}
    expressions = [
        {key: each[key].required() for key in ("key", "operator")}
        | {"values": [value.text() for value in each["values"].each()] or None}
        for each in field["matchExpressions"].each()
    ]
    for key, other in field.entries().items():
        if key not in ("matchLabels", "matchExpressions"):
            other.refuse("a selector has only matchLabels and matchExpressions")
    return {"matchLabels": labels or None, "matchExpressions": expressions or None}
