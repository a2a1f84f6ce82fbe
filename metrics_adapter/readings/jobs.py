"""How a JobScaler's signals become one wish. Pure."""

import math
from collections.abc import Callable, Mapping

from metrics_adapter.catalog.scalers import Plan
from metrics_adapter.readings.verdicts import Verdict
from metrics_adapter.sources.base import Sample
from metrics_adapter.sources.combine import COMBINE


def combined_wish(
    plan: Plan, verdicts: Mapping[str, Verdict], counts: Callable[[Verdict], bool] = lambda _: True
) -> int | None:
    """None while any signal is unknown. Shares are rounded up only once they are combined."""
    assert plan.jobs is not None
    shares = []
    for source in plan.inputs:
        verdict = verdicts[source.name]
        if not isinstance(sample := verdict.result, Sample):
            return None
        if verdict.awake:
            # A lower bound is served as enough for the present count, which Jobs have no need of.
            share = (
                verdict.sizing.replicas if verdict.sizing else min(verdict.served, sample.value) / float(source.target)
            )
            shares.append(min(share or 1, verdict.partition_limit or math.inf) if counts(verdict) else 0)
    if not shares:
        return 0
    total = COMBINE[plan.jobs.combine](shares)
    return max(1, math.ceil(round(total, 9))) if total else 0


def hidden_wish(plan: Plan, verdicts: Mapping[str, Verdict]) -> int:
    """The part of the wish that no running Job meets, since its signals drop an item when a worker takes it."""
    given = plan.jobs and plan.jobs.work_in_flight

    def hides(verdict: Verdict) -> bool:
        if verdict.sizing or not isinstance(sample := verdict.result, Sample):  # a sizer counts the running Jobs in
            return False
        if sample.in_flight and not sample.hides_in_flight:  # the value holds such work now, whatever the spec says
            return False
        return given == "Hidden" if given else sample.hides_in_flight

    return combined_wish(plan, verdicts, hides) or 0
