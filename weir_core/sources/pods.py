"""The `pods` source. It has no Connection: the adapter asks its own API server."""

from weir_core.resources.base import Model
from weir_core.resources.selector import LabelSelector


class PodsQuery(Model):
    selector: LabelSelector
    """Which of this namespace's pods to count; `{}` is all. Those that have succeeded or failed are left out."""
    group_by_node: bool = False
    """Count the nodes that those pods are bound to, in place of the pods."""
