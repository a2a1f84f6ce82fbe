"""From a document in prometheus-adapter's format to rules, or to all of its faults. It needs no cluster."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from metrics_adapter.rules.model import Association, ResourceName, Rule, RuleSet, UsageRule
from metrics_adapter.rules.queries import FIELDS
from metrics_adapter.rules.template import Template
from weir_core.located import Fault, Located, Steps, did_you_mean
from weir_core.patterns import Pattern

T = TypeVar("T")

MAX_RULES = 5000
MAX_TEXT = 65_536

_UNITS = {"y": 365 * 86_400, "w": 7 * 86_400, "d": 86_400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_WINDOW = re.compile("".join(f"(?:([0-9]{{1,9}}){unit})?" for unit in _UNITS))


def check_rules(located: Located) -> list[Fault]:
    return parse_rules(located)[1]


def parse_rules(located: Located) -> tuple[RuleSet, list[Fault]]:
    """The rules are fit for use only if there is no fault."""
    reader = _Reader()
    rules = reader.rule_set(located.value)
    return rules, sorted(reader.faults, key=lambda fault: located.line_of(fault.path))


class _Reader:
    """As in Go, a null or empty value is the same as none, and a number where text belongs is text."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []

    def rule_set(self, value: Any) -> RuleSet:
        top = self._mapping(value, [], ("rules", "externalRules", "resourceRules"))
        custom, external = (self._rules(top.get(section), section) for section in ("rules", "externalRules"))
        path = ["resourceRules"]
        given = self._mapping(top.get("resourceRules"), path, ("cpu", "memory", "window"))
        usage = {name: self._usage(given.get(name), [*path, name]) for name in ("cpu", "memory") if given}
        return RuleSet(custom, external, usage, self._parsed(given, [*path, "window"], _window) or 0.0)

    def _rules(self, value: Any, section: str) -> tuple[Rule, ...]:
        items = self._list(value, [section])
        return tuple(filter(None, (self._rule(item, [section, number]) for number, item in enumerate(items))))

    def _rule(self, value: Any, path: Steps) -> Rule | None:
        rule = self._mapping(value, path, ("seriesQuery", "seriesFilters", "resources", "name", "metricsQuery"))
        if value is not None and not isinstance(value, dict):
            return None
        series_query = self._text(rule, [*path, "seriesQuery"], required=True)
        query = self._parsed(rule, [*path, "metricsQuery"], _query, required=True)
        items = self._list(rule.get("seriesFilters"), [*path, "seriesFilters"])
        filters = [self._filter(item, [*path, "seriesFilters", number]) for number, item in enumerate(items)]
        association = self._association(rule.get("resources"), [*path, "resources"])
        name = self._mapping(rule.get("name"), [*path, "name"], ("matches", "as"))
        matches = self._parsed(name, [*path, "name", "matches"], Pattern) or Pattern(".*")
        rename = self._text(name, [*path, "name", "as"])
        if not rename and matches.group_count > 1:
            self._fault([*path, "name", "as"], f"is required, since matches has {matches.group_count} groups")
        rename = rename or f"${matches.group_count}"
        place = Fault(path, "").field
        if query is None:
            return None
        return Rule(place, series_query, tuple(filter(None, filters)), association, matches, rename, query)

    def _filter(self, value: Any, path: Steps) -> tuple[Pattern, bool] | None:
        before = len(self.faults)
        given = self._mapping(value, path, ("is", "isNot"))
        wanted, unwanted = (self._parsed(given, [*path, key], Pattern) for key in ("is", "isNot"))
        if len(self.faults) == before and (wanted is None) == (unwanted is None):
            self._fault(path, "needs exactly one of is and isNot")
        pattern = wanted or unwanted
        return (pattern, wanted is not None) if pattern else None

    def _association(self, value: Any, path: Steps) -> Association:
        given = self._mapping(value, path, ("template", "overrides", "namespaced"))
        overrides = {}
        for label, item in self._mapping(given.get("overrides"), [*path, "overrides"]).items():
            here = [*path, "overrides", label]
            target = self._mapping(item, here, ("group", "resource"))
            resource = self._text(target, [*here, "resource"], required=item is None or isinstance(item, dict))
            overrides[label] = ResourceName(self._text(target, [*here, "group"]), resource)
        namespaced = given.get("namespaced")
        if namespaced not in (None, True, False, "true", "false"):
            self._fault([*path, "namespaced"], "must be true or false")
        template = self._parsed(given, [*path, "template"], _label_template)
        return Association(overrides, template, namespaced not in (False, "false"))

    def _usage(self, value: Any, path: Steps) -> UsageRule:
        given = self._mapping(value, path, ("containerQuery", "nodeQuery", "resources", "containerLabel"))
        containers, nodes = (self._parsed(given, [*path, key], _query) for key in ("containerQuery", "nodeQuery"))
        label = self._text(given, [*path, "containerLabel"], required=containers is not None)
        association = self._association(given.get("resources"), [*path, "resources"])
        return UsageRule(Fault(path, "").field, containers, nodes, association, label)

    def _mapping(self, value: Any, path: Steps, keys: Sequence[str] = ()) -> dict[str, Any]:
        if not isinstance(value, dict):
            if value is not None:
                self._fault(path, f"must be a mapping with {', '.join(keys)}" if keys else "must be a mapping")
            return {}
        for key in value:
            if keys and key not in keys:
                self._fault([*path, key], "unknown field" + (did_you_mean(key, keys) or f"; use {', '.join(keys)}"))
        return value

    def _list(self, value: Any, path: Steps) -> list[Any]:
        if isinstance(value, list) and len(value) <= MAX_RULES:
            return value
        if value is not None:
            self._fault(path, f"has over {MAX_RULES} items, the limit" if isinstance(value, list) else "must be a list")
        return []

    def _text(self, parent: dict[str, Any], path: Steps, *, required: bool = False) -> str:
        value = parent.get(str(path[-1]))
        if isinstance(value, dict | list):
            self._fault(path, "must be text; quote it if it starts with { or [")
            return ""
        text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
        if len(text) > MAX_TEXT:
            self._fault(path, f"is over the limit of {MAX_TEXT} characters")
            return ""
        if required and not text.strip() and not self._misspelt(path):
            self._fault(path, "is required")
        return text

    def _misspelt(self, path: Steps) -> bool:
        """Whether a key beside this one has just been taken for it, so that one slip makes one fault."""
        near = (fault for fault in self.faults[-20:] if fault.path[:-1] == tuple(path[:-1]))
        return any(fault.message.endswith(f"did you mean {path[-1]}?") for fault in near)

    def _parsed(
        self, parent: dict[str, Any], path: Steps, parse: Callable[[str], T], *, required: bool = False
    ) -> T | None:
        text = self._text(parent, path, required=required)
        try:
            return parse(text) if text else None
        except ValueError as error:
            self._fault(path, str(error))
            return None

    def _fault(self, path: Steps, message: str) -> None:
        self.faults.append(Fault(path, message))


def _query(text: str) -> Template:
    return Template(text, FIELDS)


def _label_template(text: str) -> Template:
    template = Template(text, ("Resource", "Group"))
    fields = [action.field for action in template.actions]
    if sorted(fields) not in (["Resource"], ["Group", "Resource"]):  # it is also run backwards
        raise ValueError("must hold <<.Resource>> once, <<.Group>> at most once, and no other action")
    return template


def _window(text: str) -> float:
    """Prometheus' durations, which have days and no fractions."""
    if not (match := _WINDOW.fullmatch("" if text == "0" else text)):
        raise ValueError(f"{text[:40]!r} is not a duration; write it like 90s or 5m")
    return sum(int(count or 0) * seconds for count, seconds in zip(match.groups(), _UNITS.values(), strict=True))
