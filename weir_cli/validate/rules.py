"""prometheus-adapter's rules, wherever people keep them: in a file, a ConfigMap or a chart's values."""

import re
from collections.abc import Iterator
from dataclasses import replace

from weir_cli.validate.findings import Finding
from weir_core.documents import Fault, FileError, Located, read_embedded, suggest
from weir_core.located import Place

_SECTIONS = ("rules", "externalRules", "resourceRules")
_CHART_SECTIONS = dict(zip(("custom", "external", "resource"), _SECTIONS, strict=True))
_FOREIGN_KEYS = {"pattern", "alert", "record", "apiGroups", "verbs", "if", "id"}
"""Of the `rules` of the JMX exporter, Prometheus, RBAC, CI and linters."""
_MENTIONS_RULES = re.compile(r"seriesQuery|metricsQuery|externalRules|resourceRules")


def rule_findings(document: Located) -> list[Finding] | None:
    """None if the document holds no rules."""
    value = document.value
    if value.get("kind") == "ConfigMap":
        text = document.at(["data", "config.yaml"])
        if not isinstance(text.value, str) or not _MENTIONS_RULES.search(text.value):
            return None
        whole = Finding.of(document, Fault([], ""))
        return [replace(finding, kind=whole.kind, name=whole.name) for finding in _embedded(text)]
    if "kind" in value:
        return None
    rules = document.at(["rules"])
    if isinstance(rules.value, str) and _MENTIONS_RULES.search(rules.value):
        return list(_embedded(rules))
    if isinstance(rules.value, dict) and not any(suggest(key, ["seriesQuery"]) for key in rules.value):
        return _chart_findings(document, rules)
    return list(_findings(document)) if _is_config(document) else None


def _is_config(document: Located) -> bool:
    rules = document.value.get("rules")
    keys = {key for rule in rules if isinstance(rule, dict) for key in rule} if isinstance(rules, list) else set()
    if keys & {"seriesQuery", "metricsQuery"}:
        return True
    if document.value.keys() & set(_SECTIONS):
        return not keys & _FOREIGN_KEYS
    # A misspelt section would otherwise pass as another program's file.
    return any(
        suggest(key, _SECTIONS) and _MENTIONS_RULES.search(str(section)) for key, section in document.value.items()
    )


def _faults(config: Located) -> list[Fault]:
    from metrics_adapter.rules.config import check_rules

    return check_rules(config)


def _findings(config: Located) -> Iterator[Finding]:
    return (Finding.of(config, fault) for fault in _faults(config))


def _embedded(text: Located) -> Iterator[Finding]:
    try:
        for config in read_embedded(text):
            yield from _findings(config)
    except FileError as error:
        yield Finding.of_file(error)


def _chart_findings(values: Located, rules: Located) -> list[Finding] | None:
    known = [*_CHART_SECTIONS, "default", "existing", "objects"]
    sections = _CHART_SECTIONS | {name: name for name in _SECTIONS}
    given = {sections[key]: key for key in rules.value if key in sections and rules.value[key]}
    if not rules.value.keys() & {*known, *sections} and not _MENTIONS_RULES.search(str(rules.value)):
        return None
    config = Located(
        {section: rules.value[key] for section, key in given.items()},
        rules.source,
        Place(rules.place.line, {section: rules.at([key]).place for section, key in given.items()}),
    )
    faults = [
        Fault(["rules", *(given.get(str(step), step) for step in fault.path[:1]), *fault.path[1:]], fault.message)
        for fault in _faults(config)
    ]
    for key in rules.value:
        if key not in known and key not in sections and (meant := suggest(key, known)):
            faults.append(Fault(["rules", key], f"unknown field; did you mean {meant}?"))
    return [Finding.of(values, fault) for fault in faults]
