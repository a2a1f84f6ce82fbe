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

from controller.autoscalers.plan.conditions import Finding
from controller.autoscalers.plan.signals import News
from controller.jobs import conditions
from controller.jobs.ledger import Ledger
from controller.jobs.objects import LABEL, Job, JobScaler, job_document, job_name
from controller.jobs.plan import DOUBT, Plan, Situation, decide
from controller.jobs.reporter import Reporter
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Document
from weir_core.resources.job_scaler import JobScalerStatus

_SEND_WITHIN = 15.0
"""Of step 2. With the API server's own limit, that stays within DOUBT."""
_PASSING_FAILURES = 3
_SIGNALS = ("SignalsHealthy", "Active")
_CURE = "see jobTemplate, the namespace's quotas and admission policies, and the controller's rights with `weir doctor`"


class Clock(Protocol):
    def time(self) -> float: ...

    def monotonic(self) -> float: ...


class Keeper:
    """One for each JobScaler and each term as leader. Nothing that it remembers is needed to keep to the maximum."""

    def __init__(
        self, kube: Kube, reporter: Reporter, remember: Callable[[Document], Job], since: float, clock: Clock = time
    ) -> None:
        self.ledger = Ledger(since)
        self._kube = kube
        self._reporter = reporter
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

    async def run(self, scaler: JobScaler, news: News, cached: Mapping[str, Job]) -> bool:
        """Returns whether time alone may change the outcome. Raises TransientError."""
        if scaler.stored.generation != self._generation:  # the change may be the cure
            self._generation, self._failures, self._refusal = scaler.stored.generation, 0, None
            self._not_before = min(self._not_before, self._clock.time() + 1)
            self.ledger.forgive()
        for job in cached.values():
            self.ledger.saw(job, self._clock.time())
        self.ledger.tidy(self._clock.time())
        situation = Situation(scaler, news, cached, self._doubts(scaler, cached), self.ledger, self._not_before)
        plan = decide(situation, self._clock.time())
        if plan.start:
            situation = situation._replace(jobs=await self._list(scaler))
            plan = decide(situation, self._clock.time())
        if plan.start:
            situation = await self._start(situation, plan)
            plan = decide(situation, self._clock.time())
        elif not plan.wanted and not situation.unconfirmed and self._clock.time() >= self._not_before:
            self._failures, self._refusal = 0, None
        await self._report(situation, plan)
        await self._delete(situation, plan)
        return bool(plan.wanted or plan.delete or situation.unconfirmed or self._refusal or self.ledger.retry_at)

    def _doubts(self, scaler: JobScaler, cached: Mapping[str, Job]) -> dict[str, float]:
        now, names = self._clock.monotonic(), scaler.status.get("unconfirmed") or ()
        self._doubted = {name: self._doubted.get(name, now) for name in names}
        return {
            name: now - since
            for name, since in self._doubted.items()
            if now - since < DOUBT and not (name in cached or name in self.ledger.records or name in self._settled)
        }

    async def _list(self, scaler: JobScaler) -> dict[str, Job]:
        """With no resourceVersion, a list holds every write that was answered before it."""
        key, known = scaler.stored.key, set(self.ledger.records)
        jobs: dict[str, Job] = {}
        params = {"labelSelector": f"{LABEL}={key.name}", "limit": "250"}
        while params.get("continue") != "":
            page = await self._kube.get(kinds.JOB.path(key.namespace), params)
            jobs |= {job.name: job for job in map(Job.read, page["items"] or ())}
            params["continue"] = page["metadata"].get("continue", "")
        now = self._clock.time()
        for job in jobs.values():
            self.ledger.saw(job, now)
        self.ledger.lost(known - jobs.keys(), now)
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
                self.ledger.saw(jobs[name], self._clock.time())
                self._failures, self._refusal = 0, None
        finally:
            self._settled.extend(unsent)
        now = self._clock.time()
        self._not_before = now + max(1.0, backoff_delay(self._failures, first=1, longest=60))
        if len(jobs) > len(situation.jobs):
            self.ledger.tried(now)
            self._reporter.events.emit(stored, "JobsStarted", f"started Jobs labelled {LABEL}={stored.key.name}")
        return situation._replace(scaler=scaler, jobs=jobs, unconfirmed=doubts, not_before=self._not_before)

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
        scaler, jobs = situation.scaler, situation.jobs.values()
        old, findings = JobScalerStatus.parse_status(scaler.status), conditions.findings(situation, plan, self._refusal)
        if not situation.news.fresh:  # what was last said of the signals stands until the adapter answers
            findings |= {c.type: Finding(c.status, c.reason, c.message) for c in old.conditions if c.type in _SIGNALS}
        return await self._reporter.write(
            scaler,
            findings,
            self._clock.time(),
            replicas=sum(job.unfinished for job in jobs),
            pending=sum(job.phase == "Pending" for job in jobs),
            last_start_time=max([old.last_start_time or 0, *(job.created for job in jobs)]) or None,
            unconfirmed=tuple(name for name in situation.unconfirmed if name not in situation.jobs) or None,
        )

    async def _delete(self, situation: Situation, plan: Plan) -> None:
        stored = situation.scaler.stored
        for job in plan.delete:
            await self._kube.delete(kinds.JOB.path(stored.key.namespace, job.name), job.uid)
            if job.unfinished:
                self._reporter.events.emit(stored, "RolledOut", "deleted the unfinished Jobs of an earlier jobTemplate")
