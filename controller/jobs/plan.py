"""How many Jobs to start, and which to delete. Pure."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from controller.jobs.history import JobHistory
from controller.jobs.objects import Job, JobScaler, template_hash
from controller.runtime.signals import SignalState

DOUBT = 90.0
"""How long a Job whose creation got no answer may still appear. The API server gives up on a request after 60 s."""
_LIKELY = 15.0
"""For this long such a Job also stands for work. After that the work waits only if there is no room."""
_MOST_DELETIONS = 50


class Situation(NamedTuple):
    scaler: JobScaler
    signals: SignalState
    jobs: Mapping[str, Job]
    unconfirmed: Mapping[str, float]
    """For how long each has been in doubt."""
    history: JobHistory
    not_before: float = -math.inf
    """The end of the last burst's second, or of the wait after a refusal."""

    @property
    def known(self) -> bool:
        summary = self.signals.summary
        current = self.signals.fresh and summary.generation == self.scaler.stored.generation
        return current and not summary.reason and summary.wish is not None


class Plan(NamedTuple):
    start: int
    wanted: int
    """How many are missing, before any limit."""
    room: int
    delete: tuple[Job, ...]


def decide(situation: Situation, now: float) -> Plan:
    spec, jobs = situation.scaler.stored.spec, situation.jobs
    doubts = [age for name, age in situation.unconfirmed.items() if name not in jobs]
    room = max(0, spec.max_replicas - sum(job.unfinished for job in jobs.values()) - len(doubts))
    if situation.scaler.pause or not situation.known:
        return Plan(0, 0, room, _beyond_limits(situation)[:_MOST_DELETIONS])
    below_minimum = spec.min_replicas - sum(job.live for job in jobs.values())
    wanted = max(0, max(_unmet(situation, now), below_minimum) - sum(age < _LIKELY for age in doubts))
    retry_at = situation.history.retry_at
    burst = 0 if now < situation.not_before else spec.max_burst if retry_at is None else int(now >= retry_at)
    return Plan(
        min(wanted, room, burst), wanted, room, (_outdated(situation) + _beyond_limits(situation))[:_MOST_DELETIONS]
    )


def _unmet(situation: Situation, now: float) -> int:
    """The wish, less each Job whose work the sample may still have counted."""
    summary = situation.signals.summary
    sampled = min(summary.sampled, now)
    if not summary.wish or sampled < situation.history.since:
        return 0
    return max(
        summary.wish - _counted(situation, sampled, hidden=False),
        summary.hidden_wish - _counted(situation, sampled, hidden=True),
    )


def _counted(situation: Situation, sampled: float, *, hidden: bool) -> int:
    """A signal that hides work in flight counts a Job's work until it begins, and any other until it ends."""
    records, settle_time, count = situation.history.records, situation.scaler.stored.spec.settle_time, 0
    for name in records.keys() | situation.jobs.keys():
        job, record = situation.jobs.get(name), records.get(name)
        left = (record.began if hidden else record.ended) if record else None
        holds_work = job is not None and job.live and (not hidden or job.phase == "Pending")
        count += holds_work or left is None or left + settle_time >= sampled
    return count


def _own(situation: Situation) -> list[Job]:
    return [job for job in situation.jobs.values() if job.owner_uid == situation.scaler.stored.uid and not job.deleted]


def _outdated(situation: Situation) -> tuple[Job, ...]:
    stored = situation.scaler.stored
    # By generation too, or a stale view of the JobScaler would take the new Jobs for the old.
    older = [job for job in _own(situation) if job.unfinished and job.generation < stored.generation]
    if stored.spec.rollout == "Gradual" or not older:
        return ()
    current = template_hash(stored.spec.job_template)
    return tuple(job for job in older if job.template != current)


def _beyond_limits(situation: Situation) -> tuple[Job, ...]:
    spec = situation.scaler.stored.spec
    newest_first = sorted(_own(situation), key=lambda job: (job.finished or 0, job.created, job.name), reverse=True)
    complete, failed = ([job for job in newest_first if job.phase == phase] for phase in ("Complete", "Failed"))
    return (*complete[spec.successful_jobs_history_limit :], *failed[spec.failed_jobs_history_limit :])
