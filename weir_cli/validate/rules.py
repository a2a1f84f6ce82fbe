"""prometheus-adapter's rules, wherever people keep them: in a file, a ConfigMap or a chart's values."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from weir_cli.validate.findings import Finding
from weir_core.documents import Fault, FileError, Located, read_embedded, suggest
from weir_core.located import Place

_SECTIONS = ("rules", "externalRules", "resourceRules")
_CHART_SECTIONS = dict(zip(("custom", "external", "resource"), _SECTIONS, strict=True))
_FOREIGN_KEYS = {"pattern", "alert", "record", "apiGroups", "verbs", "if", "id"}
"""Of the `rules` of the JMX exporter, Prometheus, RBAC, CI and linters."""
_MENTIONS_RULES = re.compile(r"seriesQuery|metricsQuery|externalRules|resourceRules")
_MENTIONS_QUERIES = re.compile(r"seriesQuery|containerQuery")


def rule_findings(document: Located) -> list[Finding] | None:
    """None if the document holds no rules."""
    text = document.at(["data", "config.yaml"])
    if document.value.get("kind") == "ConfigMap" and isinstance(text.value, str) and _MENTIONS_RULES.search(text.value):
        found: list[Finding] | None = list(_embedded(text))
    elif "kind" in document.value or (found := _own_findings(document)) is None:
        found = _joined(_nested(document, []))
    if found and "kind" in document.value:
        whole = Finding.of(document, Fault([], ""))
        return [replace(finding, kind=whole.kind, name=whole.name) for finding in found]
    return found


def _joined(parts: Iterable[list[Finding] | None]) -> list[Finding] | None:
    found = [part for part in parts if part is not None]
    return [finding for part in found for finding in part] if found else None


def _nested(document: Located, path: list[str | int]) -> Iterator[list[Finding] | None]:
    """In a parent chart's values, a HelmRelease, an Application, or a ConfigMap's other files."""
    here = document.at(path)
    value, key = here.value, str(path[-1]) if path else ""
    if isinstance(value, str):
        if (key == "values" or key.endswith((".yaml", ".yml"))) and _MENTIONS_QUERIES.search(value):
            try:
                inner = [each for each in read_embedded(here) if isinstance(each.value, dict)]
            except FileError as error:
                yield [Finding.of_file(error)]
            else:
                yield from map(_own_findings, inner)
    elif key == "rules" and isinstance(value, dict) and value.keys() & _CHART_SECTIONS.keys():
        if _MENTIONS_QUERIES.search(str(value)):
            yield _chart_findings(document, path)
    elif isinstance(value, dict | list) and path != ["metadata"]:
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from _nested(document, [*path, step])


def _own_findings(document: Located) -> list[Finding] | None:
    rules = document.at(["rules"])
    if isinstance(rules.value, str) and _MENTIONS_RULES.search(rules.value):
        return list(_embedded(rules))
    if isinstance(rules.value, dict) and not any(suggest(key, ["seriesQuery"]) for key in rules.value):
        return _chart_findings(document, ["rules"])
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


def _chart_findings(values: Located, path: list[str | int]) -> list[Finding] | None:
    rules = values.at(path)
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
        Fault([*path, *(given.get(str(step), step) for step in fault.path[:1]), *fault.path[1:]], fault.message)
        for fault in _faults(config)
    ]
    for key in rules.value:
        if key not in known and key not in sections and (meant := suggest(key, known)):
            faults.append(Fault([*path, key], f"unknown field; did you mean {meant}?"))
    return [Finding.of(values, fault) for fault in faults]
