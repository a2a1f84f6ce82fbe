"""One pass over a JobScaler: look, decide, and carry it out.

The maximum holds by construction. Jobs are started only in these steps:

1. List the Jobs from the API server itself, after the JobScaler was read.
2. Write the new Jobs' names to `status.unconfirmed`, on condition that the JobScaler is unchanged since that read.
3. Send each name once. It leaves the status when its fate is known, or when the request can no longer be alive.

So whoever passes step 2 has counted every Job that exists or still can, under the spec that is in force.
"""

import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Protocol

from controller.jobs import conditions
from controller.jobs.changes import change_of, level_of, start_of
from controller.jobs.history import JobHistory
from controller.jobs.objects import LABEL, Job, JobScaler, job_document, job_name
from controller.jobs.plan import DOUBT, Plan, Situation, decide
from controller.runtime.conditions import Finding, findings_of
from controller.runtime.readings import Evidence, fetch_evidence
from controller.runtime.signals import SIGNAL_CONDITIONS, SignalState
from controller.runtime.status import Report, StatusWriter, updated
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document, Key
from weir_core.resources.history import Change, appended
from weir_core.resources.job_scaler import READING_PREFIX, JobScalerStatus

_SEND_WITHIN = 15.0
"""Of step 2. With the API server's own limit, that stays within DOUBT."""
_PASSING_FAILURES = 3
_CURE = "see jobTemplate, the namespace's quotas and admission policies, and the controller's rights with `weir doctor`"


class TimeSource(Protocol):
    def time(self) -> float: ...

    def monotonic(self) -> float: ...


class JobRunner:
    """One for each JobScaler and each term as leader. Nothing that it remembers is needed to keep to the maximum."""

    def __init__(
        self,
        kube: Kube,
        status: StatusWriter[JobScaler],
        remember: Callable[[Document], Job],
        since: float,
        clock: TimeSource = time,
    ) -> None:
        self.history = JobHistory(since)
        self.unresolved: Finding | None = None
        """Why a signal's Connection cannot be used."""
        self._kube = kube
        self._status = status
        self._remember = remember
        self._clock = clock
        self._generation = 0
        self._doubted: dict[str, float] = {}
        """Since when, by this process's own clock, so that skew between leaders does not matter."""
        self._settled: deque[str] = deque(maxlen=500)
        """Names that were answered or never sent."""
        self._not_before = -math.inf
        self._failures = 0
        self._refusal: Finding | None = None
        self._started: Change | None = None
        """Why Jobs were last started, until the status has that."""

    async def run(self, scaler: JobScaler, signals: SignalState, cached: Mapping[str, Job]) -> bool:
        """Returns whether time alone may change the outcome. Raises TransientError."""
        if scaler.stored.generation != self._generation:  # the change may be the cure
            self._generation, self._failures, self._refusal = scaler.stored.generation, 0, None
            self._not_before = min(self._not_before, self._clock.time() + 1)
            self.history.reset_failures()
        for job in cached.values():
            self.history.saw(job, self._clock.time())
        self.history.prune(self._clock.time())
        situation = Situation(scaler, signals, cached, self._doubts(scaler, cached), self.history, self._not_before)
        plan = decide(situation, self._clock.time())
        if plan.start:
            situation = situation._replace(jobs=await self._list(scaler))
            plan = decide(situation, self._clock.time())
        if plan.start:
            situation = await self._start(situation, plan)
            self._started = start_of(situation, plan, await self._evidence(situation))
            plan = decide(situation, self._clock.time())
        elif not plan.wanted and not situation.unconfirmed and self._clock.time() >= self._not_before:
            self._failures, self._refusal = 0, None
        await self._report(situation, plan)
        self._started = self._started if situation.unconfirmed else None
        await self._delete(situation, plan)
        return bool(plan.wanted or plan.delete or situation.unconfirmed or self._refusal or self.history.retry_at)

    def _doubts(self, scaler: JobScaler, cached: Mapping[str, Job]) -> dict[str, float]:
        now, names = self._clock.monotonic(), scaler.status.get("unconfirmed") or ()
        self._doubted = {name: self._doubted.get(name, now) for name in names}
        return {
            name: now - since
            for name, since in self._doubted.items()
            if now - since < DOUBT and not (name in cached or name in self.history.records or name in self._settled)
        }

    async def _list(self, scaler: JobScaler) -> dict[str, Job]:
        """With no resourceVersion, a list holds every write that was answered before it."""
        key, known = scaler.stored.key, set(self.history.records)
        listed = self._kube.list(kinds.JOB.path(key.namespace), {"labelSelector": f"{LABEL}={key.name}"})
        jobs = {(job := Job.read(document)).name: job async for document in listed}
        now = self._clock.time()
        for job in jobs.values():
            self.history.saw(job, now)
        self.history.lost(known - jobs.keys(), now)
        return jobs

    async def _start(self, situation: Situation, plan: Plan) -> Situation:
        stored, jobs, doubts = situation.scaler.stored, dict(situation.jobs), dict(situation.unconfirmed)
        unsent = [job_name(stored.key.name, secrets.token_hex(5)) for _ in range(plan.start)]
        deadline = self._clock.monotonic() + _SEND_WITHIN
        try:
            scaler = await self._report(situation._replace(unconfirmed=doubts | dict.fromkeys(unsent, 0.0)), plan)
            while unsent and self._clock.monotonic() < deadline:
                name = unsent.pop()
                try:
                    document = job_document(stored, name)
                    made = await self._kube.create(kinds.JOB.path(stored.key.namespace), document, strict=True)
                except TransientError as error:
                    if not self._refused(error, name):
                        doubts[name] = 0.0
                    break
                self._settled.append(name)
                jobs[name] = self._remember(made)
                self.history.saw(jobs[name], self._clock.time())
                self._failures, self._refusal = 0, None
        finally:
            self._settled.extend(unsent)
        now = self._clock.time()
        self._not_before = now + max(1.0, backoff_delay(self._failures, first=1, longest=60))
        if len(jobs) > len(situation.jobs):
            self.history.tried(now)
            self._status.events.emit(stored, "JobsStarted", f"started Jobs labelled {LABEL}={stored.key.name}")
        return situation._replace(scaler=scaler, jobs=jobs, unconfirmed=doubts, not_before=self._not_before)

    async def _evidence(self, situation: Situation) -> Evidence:
        """Only for a start that gives an entry."""
        stored, level = situation.scaler.stored, level_of(JobScalerStatus.parse_status(situation.scaler.status))
        if sum(job.unfinished for job in situation.jobs.values()) <= level:
            return Evidence()
        targets = {s.name: float(s.target.average_value or 1) for s in stored.spec.signals if s.target}
        return await fetch_evidence(self._kube, Key(stored.key.namespace, READING_PREFIX + stored.key.name), targets)

    def _refused(self, error: TransientError, name: str) -> bool:
        """Whether the Job is sure not to appear."""
        self._failures += 1
        status = error.status if isinstance(error, ApiError) else 0
        cause = error.message.replace(name, name.rpartition("-")[0] + "-*")
        if status in (400, 403, 413, 422):
            self._refusal = Finding("False", "JobRefused", f"{cause}; {_CURE}")
        elif self._failures >= _PASSING_FAILURES:
            self._refusal = Finding("False", "JobNotCreated", f"{cause}; the controller keeps trying")
        if sure := 400 <= status < 500 and status != 408:
            self._settled.append(name)
        return sure

    async def _report(self, situation: Situation, plan: Plan) -> JobScaler:
        scaler, jobs, refusal = situation.scaler, situation.jobs.values(), self.unresolved or self._refusal
        old, findings = JobScalerStatus.parse_status(scaler.status), conditions.findings(situation, plan, refusal)
        if not situation.signals.fresh:  # what was last said of the signals stands until the adapter answers
            findings |= {kind: was for kind, was in findings_of(old.conditions).items() if kind in SIGNAL_CONDITIONS}
        changes: dict[str, object] = {
            "replicas": sum(job.unfinished for job in jobs),
            "pending": sum(job.phase == "Pending" for job in jobs),
            "last_start_time": max([old.last_start_time or 0, *(job.created for job in jobs)]) or None,
            "unconfirmed": tuple(name for name in situation.unconfirmed if name not in situation.jobs) or None,
        }
        if change := change_of(situation, level_of(old), self._started, self._clock.time()):
            changes["history"] = appended(old.history, [change])
        new = updated(old, scaler.stored.generation, Report(changes, findings), self._clock.time())
        return await self._status.write(scaler.stored, scaler.status, new, version=scaler.version) or scaler

    async def _delete(self, situation: Situation, plan: Plan) -> None:
        stored = situation.scaler.stored
        for job in plan.delete:
            await self._kube.delete(kinds.JOB.path(stored.key.namespace, job.name), job.uid)
            if job.unfinished:
                self._status.events.emit(stored, "RolledOut", "deleted the unfinished Jobs of an earlier jobTemplate")
