"""Keeps a CronJob for each signal that asks for one."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from controller.forecasts.objects import ForecastObjects, Place
from controller.forecasts.plan import KINDS, JobObjects, first_run, job_objects, signals_with_job
from controller.runtime.caches import Caches
from controller.runtime.conditions import Cause, Finding
from controller.runtime.reconciler import INTERNAL_ERROR, Outcome, Reconciler, is_refusal
from controller.settings import ControllerSettings
from weir_core.errors import WaitingError, WeirError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Key
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.stored import Stored

FORECAST_SCHEDULED = "ForecastScheduled"

_WORKERS = 4
_SYNC_WAIT = 10.0
_OFF = Finding(
    "False",
    "ForecastJobsOff",
    "this installation runs no forecast jobs; have the chart's forecastJobs.enabled set, or set forecast.ownJob",
)


@dataclass(slots=True)
class _State:
    uid: str
    generation: int
    """The latest that was queued."""
    settled: bool = False
    finding: Finding | None = None
    owed: set[Key] = field(default_factory=set)
    """The CronJobs that are still to get their first run."""


class ForecastReconciler(Reconciler):
    """`touch(key)` asks for a look at an Autoscaler whose condition has changed."""

    name = "forecast job"
    longest_backoff = 60.0

    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings, touch: Callable[[Key], None]) -> None:
        super().__init__()
        self._kube = kube
        self._caches = caches
        self._settings = settings
        self._touch = touch
        self._objects = ForecastObjects(kube, settings.namespaces, self._object_changed)
        self._states: dict[Key, _State] = {}
        """Only of the Autoscalers that have a job, or had one that is not gone yet."""

    async def run(self) -> None:
        if not self._settings.enable_forecast_jobs:
            return
        async with asyncio.TaskGroup() as group:
            group.create_task(self._objects.run())
            # Without the caches it still works, and so comes to report the permission that it lacks.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._objects.wait_until_synced(), _SYNC_WAIT)
            await self.work(_WORKERS)

    def review(self, stored: Stored[AutoscalerSpec], before: Finding | None) -> Finding | None:
        """Queues what a new generation calls for, and returns the condition. `before` stands until that is known."""
        if isinstance(stored.parsed, str):
            return before
        wanted = bool(signals_with_job(stored.spec))
        if not self._settings.enable_forecast_jobs:
            return _OFF if wanted else None
        state = self._states.get(stored.key)
        if state is None or state.uid != stored.uid:
            if not wanted and not self._objects.of(stored.uid):
                return None
            state = self._states[stored.key] = _State(stored.uid, 0)
        if state.generation != stored.generation:
            state.generation = stored.generation
            self.add(stored.key)
        return state.finding if state.settled else before

    def forget(self, key: Key) -> None:
        self._states.pop(key, None)

    def _object_changed(self, owner_uid: str) -> None:
        if key := self._caches.keys.get(owner_uid):
            (self.add if key in self._states else self._touch)(key)

    async def reconcile(self, key: Key) -> Outcome:
        autoscaler, state = self._caches.autoscalers.items.get(key), self._states.get(key)
        if not autoscaler or not state or state.uid != autoscaler.stored.uid or autoscaler.stored.deleted is not None:
            return None
        if isinstance(autoscaler.stored.parsed, str):
            return None
        finding = await self._keep(autoscaler.stored, state)
        self._report(key, state, finding)
        if finding is None and self._states.get(key) is state:
            self.forget(key)
        return None

    async def show(self, key: Key, fault: WeirError) -> Outcome:
        if state := self._states.get(key):
            self._report(key, state, Finding("False", *_cause(fault)))
        return None

    def _report(self, key: Key, state: _State, finding: Finding | None) -> None:
        if not state.settled or state.finding != finding:
            state.settled, state.finding = True, finding
            self._touch(key)

    async def _keep(self, stored: Stored[AutoscalerSpec], state: _State) -> Finding | None:
        jobs = [job_objects(stored, signal, self._settings) for signal in signals_with_job(stored.spec)]
        unwanted = self._objects.of(stored.uid).difference(*map(_places, jobs))
        faults = []
        for job in jobs:
            try:
                await self._keep_job(stored, job, state)
            except WeirError as error:  # the other signals still get theirs
                faults.append(error)
        for kind, key in sorted(unwanted, key=lambda place: -KINDS.index(place[0])):
            await self._objects.delete(kind, key, stored.uid)
            state.owed.discard(key)
        if faults:
            raise faults[0]
        names = ", ".join(Key.of(job.cron_job).name for job in jobs)
        return Finding("True", "CronJobInPlace", f"forecasts are made by CronJob {names}") if jobs else None

    async def _keep_job(self, stored: Stored[AutoscalerSpec], job: JobObjects, state: _State) -> None:
        cron_job, uids = Key.of(job.cron_job), {}
        for index, (kind, desired) in enumerate(zip(KINDS, job, strict=True)):
            try:
                uids[kind], fresh = await self._objects.ensure(kind, desired)
            except WaitingError:  # the job must not write to, run as or be bound to what is someone else's
                for later in reversed(_places(job)[index + 1 :]):
                    await self._objects.delete(*later, stored.uid)
                raise
            if fresh and kind in (kinds.CONFIG_MAP, kinds.CRON_JOB):
                state.owed.add(cron_job)
        if cron_job in state.owed:
            run = first_run(job.cron_job, uids[kinds.CRON_JOB], (uids[kinds.CONFIG_MAP], stored.generation))
            try:
                await self._kube.create(kinds.JOB.path(cron_job.namespace), run)
            except ApiError as error:
                if error.status != 409:
                    raise
            state.owed.remove(cron_job)


def _places(job: JobObjects) -> list[Place]:
    return [(kind, Key.of(document)) for kind, document in zip(KINDS, job, strict=True)]


def _cause(fault: WeirError) -> Cause:
    if isinstance(fault, WaitingError):
        return Cause(fault.reason, fault.message)
    if is_refusal(fault):
        cure = "see the namespace's quotas and admission policies, and the controller's rights with `weir doctor`"
        return Cause("ForecastJobRefused", f"{fault.message}; {cure}")
    if fault.reason == INTERNAL_ERROR:
        return Cause("ForecastJobFailing", "the controller failed to keep the forecast's job; see its log")
    return Cause("ForecastJobFailing", f"{fault.message}; the controller keeps trying")
