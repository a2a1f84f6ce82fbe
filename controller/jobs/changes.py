"""What counts as a change for a JobScaler. Pure.

Jobs end and are replaced all the time, so the history follows how many run side by side: it has each rise past the last
entry, and a fall once both the Jobs and the wish for them are down to half of that.
"""

from controller.jobs.plan import Plan, Situation
from controller.runtime.readings import Evidence, Measured
from weir_core.resources import history
from weir_core.resources.history import Change
from weir_core.resources.job_scaler import JobScalerStatus


def level_of(status: JobScalerStatus) -> int:
    return status.history[-1].to_replicas if status.history else status.replicas or 0


def start_of(situation: Situation, plan: Plan, evidence: Evidence) -> Change:
    """Why the Jobs of `plan` were started. The time and the counts are left to `change_of`."""
    wish, least = situation.signals.summary.wish or 0, situation.scaler.stored.spec.min_replicas
    reason = "MinReplicas" if wish < least else history.SIGNAL
    limit = None
    if plan.start < plan.wanted:
        slowed = "MaxBurst" if situation.history.retry_at is None else "JobsFailing"
        limit = "MaxReplicas" if plan.start == plan.room else slowed
    winner = evidence.winner._replace(wish=wish) if evidence.winner.signal else Measured()
    return Change(time=0, from_replicas=0, to_replicas=0, reason=reason, limit=limit, **winner._asdict())


def change_of(situation: Situation, level: int, start: Change | None, now: float) -> Change | None:
    """`start` is this leader's last, if no entry has it yet."""
    count = sum(job.unfinished for job in situation.jobs.values())
    change = Change(time=int(now), from_replicas=level, to_replicas=count, reason=history.UNKNOWN)
    if count > level:
        counts = {"time": change.time, "from_replicas": level, "to_replicas": count}
        return start.model_copy(update=counts) if start else change
    paused, summary = situation.scaler.pause is not None, situation.signals.summary
    if count == level or count > level // 2 or not (paused or situation.signals.fresh):
        return None
    wish = max(summary.wish or 0, situation.scaler.stored.spec.min_replicas)
    stopped = history.PAUSED if paused else "SignalUnknown" if not situation.known else None
    if not stopped and wish > level // 2:
        return None
    return change.model_copy(update={"reason": history.FINISHED, "limit": stopped})
