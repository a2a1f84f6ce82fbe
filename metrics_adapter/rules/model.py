"""Rules, checked and compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from metrics_adapter.rules.template import Template
from weir_core.patterns import Pattern, expand


class ResourceName(NamedTuple):
    """As someone wrote it: singular or plural, and perhaps with no group."""

    group: str
    resource: str

    def __str__(self) -> str:
        return f"{self.resource}.{self.group}" if self.group else self.resource


@dataclass(frozen=True)
class Association:
    """A rule's `resources`: which labels name Kubernetes objects."""

    overrides: Mapping[str, ResourceName] = field(default_factory=dict)
    template: Template | None = None
    namespaced: bool = True


@dataclass(frozen=True)
class Rule:
    place: str
    """Such as `rules[2]`, for messages."""
    series_query: str
    filters: tuple[tuple[Pattern, bool], ...]
    """Each pattern, and whether a series' name must match it."""
    association: Association
    matches: Pattern
    rename: str
    query: Template

    def metric_name(self, series: str) -> str | None:
        """None for a series that the rule leaves out."""
        if any(pattern.found_in(series) != wanted for pattern, wanted in self.filters):
            return None
        groups = self.matches.groups(series)
        return None if groups is None else expand(self.rename, groups)


@dataclass(frozen=True)
class UsageRule:
    place: str
    container_query: Template | None
    node_query: Template | None
    association: Association
    container_label: str


@dataclass(frozen=True)
class RuleSet:
    custom: tuple[Rule, ...] = ()
    external: tuple[Rule, ...] = ()
    usage: Mapping[str, UsageRule] = field(default_factory=dict)
    """For `cpu` and `memory`, or empty."""
    window: float = 0.0

    def then(self, later: "RuleSet") -> "RuleSet":
        """Both. Where they clash, the later one wins."""
        last = later if later.usage else self
        return RuleSet(self.custom + later.custom, self.external + later.external, last.usage, last.window)
