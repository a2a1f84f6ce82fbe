"""Signals that read 0 once the workload's pods are gone, and so could never wake it."""

import re

from weir_core.keda.fields import Report
from weir_core.keda.triggers import Converted

_OR_ZERO = re.compile(r"(?i)\bor\s+(on\s*\(\s*\)\s*)?vector\s*\(\s*0\s*\)")
_POD_LABELS = "pod|pod_name|kubernetes_pod_name|container|job|app|app_kubernetes_io_name"


def can_wake(triggers: list[Converted], workload: str, report: Report) -> bool:
    """Whether any of them could wake the workload from zero."""
    own = re.compile(rf"""\b({_POD_LABELS})\s*=~?\s*["'`]\^?{re.escape(workload)}(-?\.[*+]|-[\[(][^"'`]*)?\$?["'`]""")
    waking = [each for each in triggers if not each.metric]
    queries = [_zero_when_empty(each) for each in waking]
    if all(own.search(query) for query in queries):
        for each in waking:
            cause = f"this query reads the pods of {workload}, so it is 0 without them and could never wake it"
            report.lose(
                each.trigger, f"the minimum becomes 1: {cause}; to idle, add a signal from a queue or a gateway"
            )
        return False
    for each in waking if all(queries) else ():
        cause = "no series counts as 0, so if the workload's own pods export this metric it can never wake from zero"
        report.note(each.trigger, f"{cause}; in that case set minReplicas: 1 and remove idle")
    return True


def _zero_when_empty(trigger: Converted) -> str:
    """The PromQL of a signal for which no series means 0."""
    asked = trigger.signal.get("prometheus", {})
    return asked["query"] if asked.get("onEmpty") == "Zero" or _OR_ZERO.search(asked.get("query", "")) else ""
