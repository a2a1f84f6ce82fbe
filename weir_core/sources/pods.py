"""The `pods` source. It has no Connection: the adapter asks its own API server."""

from typing import NamedTuple

from weir_core.kube.kinds import Key
from weir_core.resources.declaration import Declaration, Mapped, Query, Trigger
from weir_core.resources.selector import LabelSelector
from weir_core.selectors import parse_selector


class PodCount(NamedTuple):
    namespace: str
    """The asker's. No field of the query can name another."""
    selector: str
    by_node: bool


class PodsQuery(Query):
    """The unfinished pods of this namespace that match a selector. It takes no `connectionRef`."""

    selector: LabelSelector
    """Which of this namespace's pods to count; `{}` is all. Those that have succeeded or failed are left out."""
    group_by_node: bool = False
    """Count the nodes that those pods are bound to, in place of the pods."""

    def asked_by(self, key: Key) -> PodCount:
        return PodCount(key.namespace, str(self.selector.compile()), self.group_by_node)


def map_trigger(trigger: Trigger) -> Mapped:
    try:
        selector = parse_selector(trigger.required("podSelector"))
    except ValueError:
        trigger.refuse("podSelector", "must be a label selector, like app=shop,tier in (a, b)")
    if any(term.operator not in ("In", "NotIn", "Exists", "DoesNotExist") for term in selector.requirements):
        trigger.refuse("podSelector", "a structured selector has no > or <; list the values with in")
    query = {"selector": selector.to_json() or {}, "groupByNode": trigger.flag("groupByNode") or None}
    return Mapped(None, query, trigger.threshold("value"), trigger.number("activationValue"))


SOURCE = Declaration(
    system=None,
    query=PodsQuery,
    tested_against="A real API server",
    unit=lambda query: "nodes" if query.group_by_node else "pods",
    refresh_interval=5.0,
    keda_types=("kubernetes-workload",),
    map_trigger=map_trigger,
)
