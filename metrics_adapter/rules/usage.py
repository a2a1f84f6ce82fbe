"""CPU and memory of pods and nodes, from resourceRules."""

import asyncio
from collections.abc import Collection

from metrics_adapter.rules.model import UsageRule
from metrics_adapter.rules.quantities import quantity
from metrics_adapter.rules.queries import build
from metrics_adapter.rules.resources import NAMESPACES, PODS, Labels, Resource, Resources
from metrics_adapter.rules.service import Rules
from metrics_adapter.status import StatusError
from weir_core.selectors import Requirement

Usage = dict[str, dict[str, str]]
"""By container, which for a node is "", and then `cpu` and `memory`."""

_CORE = Resources()


async def usage_of(rules: Rules, resource: Resource, namespace: str, names: Collection[str]) -> dict[str, Usage]:
    """For the objects that have both a CPU and a memory sample, and no unusable one. Raises StatusError."""
    given = rules.relister.rules.usage
    if not given:
        raise StatusError(404, "Weir's rules have no resourceRules")
    cpu, memory = await asyncio.gather(
        *(_samples(rules, given[name], resource, namespace, names) for name in ("cpu", "memory"))
    )
    found = {}
    for name in names:
        if name in cpu and name in memory:
            parts = [("cpu", container, quantity(value)) for container, value in cpu[name].items()]
            parts += [("memory", container, quantity(value, binary=True)) for container, value in memory[name].items()]
            if all(text for _, _, text in parts):
                usage = found[name] = Usage()
                for kind, container, text in parts:
                    usage.setdefault(container, {})[kind] = str(text)
    return found


async def _samples(
    rules: Rules, rule: UsageRule, resource: Resource, namespace: str, names: Collection[str]
) -> dict[str, dict[str, float]]:
    of_pods = resource == PODS
    template, key = (rule.container_query, "containerQuery") if of_pods else (rule.node_query, "nodeQuery")
    if template is None:
        raise StatusError(404, f"{rule.place} has no {key}")
    labels, terms = Labels(rule.association, _CORE), []
    for each, values in [(NAMESPACES, [namespace])] * of_pods + [(resource, list(names))]:
        if (label := labels.label(each)) is None:
            raise StatusError(500, f"{rule.place} names no label for {each}; add one to resources.overrides")
        terms.append(Requirement(label, "In", tuple(values)))
    own = terms[-1].key
    query = build(template, "", terms, [own, rule.container_label] if of_pods else [own])
    samples: dict[str, dict[str, float]] = {}
    for series, value in (await rules.ask(f"{rule.place}.{key}", query)).series:
        if of_pods:
            samples.setdefault(series.get(own, ""), {})[series.get(rule.container_label, "")] = value
        else:
            samples.setdefault(series.get(own, ""), {"": value})
    return samples
