"""Which metrics there are: the rules, applied to the series that Prometheus has listed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from metrics_adapter.rules.model import Rule, RuleSet
from metrics_adapter.rules.resources import NAMESPACES, Labels, Resource, Resources
from metrics_adapter.status import StatusError
from weir_core.pacing import paced

Listing = Mapping[str, Collection[str]]
"""For each name of a series, the names of the labels that occur with it."""

# Any pod can expose a series, and Prometheus 3 takes any name. This one goes into a query as it is.
_SERIES_NAME = re.compile(r"[A-Za-z_:][A-Za-z0-9_:.]*")


class Entry(NamedTuple):
    rule: Rule
    series: str
    namespace_label: str | None
    object_label: str = ""


@dataclass
class Index:
    resources: Resources = field(default_factory=Resources)
    custom: dict[Resource, dict[str, Entry]] = field(default_factory=dict)
    external: dict[str, dict[str, Entry]] = field(default_factory=dict)
    """By the name in lower case, and then as it is spelt."""
    warnings: set[str] = field(default_factory=set)

    def find_external(self, name: str) -> Entry | None:
        """The HPA sends every name in lower case. Raises StatusError where that leaves a choice."""
        spellings = self.external.get(name.lower(), {})
        if name not in spellings and len(spellings) > 1:
            raise StatusError(
                400, f"the metrics {' and '.join(spellings)} differ only by case; rename one with name.as"
            )
        return spellings.get(name) or next(iter(spellings.values()), None)


async def build_index(rules: RuleSet, listings: Mapping[str, Listing], resources: Resources) -> Index:
    """`listings` is by seriesQuery. On a clash the last rule wins, and within a rule the last series by name."""
    index = Index(resources)
    for external, rule in [(False, rule) for rule in rules.custom] + [(True, rule) for rule in rules.external]:
        labels, listing = Labels(rule.association, resources), listings.get(rule.series_query, {})
        index.warnings |= {f"{rule.place}: the cluster has no resource {name}" for name in labels.unknown}
        async for series in paced(sorted(listing)):
            name = rule.metric_name(series) if _SERIES_NAME.fullmatch(series) else None
            if name is None:
                continue
            if name in ("", ".", "..") or "/" in name or "%" in name:
                index.warnings.add(f"{rule.place}: name.as gives a name that no URL can hold; for $1_x write ${{1}}_x")
                continue
            present = listing[series]
            namespace_label = labels.label(NAMESPACES, present)
            if external:
                index.external.setdefault(name.lower(), {})[name] = Entry(rule, series, namespace_label)
                continue
            for resource in filter(None, map(labels.resource, present)):
                entry = Entry(rule, series, namespace_label, labels.label(resource, present) or "")
                index.custom.setdefault(resource, {})[name] = entry
    return index
