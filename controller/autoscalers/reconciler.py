"""The leader's work: takes each Autoscaler that needs a look, and records the outcome in its status."""

import asyncio
import json
import logging
import random
import time

from controller.autoscalers.hpas import Hpas
from controller.autoscalers.leftovers import Leftovers
from controller.autoscalers.outcome import Outcome
from controller.autoscalers.plan import conditions
from controller.autoscalers.plan.conditions import Finding
from controller.autoscalers.plan.learning import learned_after
from controller.autoscalers.plan.objective import OBJECTIVE_MET, Objective, Supply, judge_objective
from controller.autoscalers.plan.readiness import REPLICAS_READY
from controller.autoscalers.plan.signals import GRACE, News, next_news
from controller.autoscalers.plan.situation import read_pause
from controller.autoscalers.plan.timers import Clock
from controller.autoscalers.restoring import Restorer
from controller.autoscalers.scaling import Scaler
from controller.autoscalers.state import Memory
from controller.forecasts.reconciler import FORECAST_SCHEDULED, ForecastJobs
from controller.jobs.loop import JobScalers
from controller.runtime.caches import Autoscaler, Caches, Progress
from controller.runtime.events import Events
from controller.runtime.summaries import Feed
from controller.runtime.workqueue import WorkQueue
from controller.settings import ControllerSettings
from controller.targets.replica_counts import CensusTaker
from controller.targets.staging.gates import Gatekeeper
from controller.targets.staging.stager import CUTOFF_READY, STAGING, Stager
from controller.targets.targets import NotYetError, Targets
from weir_core.backoff import backoff_delay
from weir_core.errors import InvalidError, TransientError, WeirError
from weir_core.inputs import needs_adapter
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Key
from weir_core.resources.status import AutoscalerStatus
from weir_core.summary import Summary
from weir_core.telemetry import Counter, Gauge, Histogram

_RESYNC = 600.0
_FOREIGN_POLL = 120.0
"""How often to ask whether an Autoscaler that has no controller, or another one, has gone."""
_PASSING_FAILURES = 5
"""How many failed calls in a row go unreported."""
_BROKEN = "the controller failed to handle this Autoscaler; see its log"
_NOT_COUNTED = Finding("Unknown", "NotCounted", "the replicas are not counted while Ready is not true")
_CONDITIONS = ["Ready", "SignalsHealthy", "Active", "ScalingLimited", REPLICAS_READY, OBJECTIVE_MET]
_CONDITIONS += [STAGING, CUTOFF_READY, FORECAST_SCHEDULED]
_ALARMS = {("Ready", "False"), ("SignalsHealthy", "False"), (CUTOFF_READY, "False"), (FORECAST_SCHEDULED, "False")}
_ALARMS |= {(REPLICAS_READY, "False"), (OBJECTIVE_MET, "False")}
_ALARMING_LIMITS = {"SecondWriter", "Fallback", "ConnectorFailed", "TaskFailed", "ConnectorConfigRejected"}
_ALARMING_LIMITS |= {"GuardBreached", "GuardUnknown"}

_RECONCILES = Counter("weir_controller_reconciles", "Passes over an Autoscaler, by how they ended.", ["result"])
_DURATION = Histogram(
    "weir_controller_reconcile_duration_seconds", "How long a pass takes.", buckets=(0.001, 0.01, 0.1, 1, 10)
)
_DEPTH = Gauge("weir_controller_queue_depth", "Autoscalers that are waiting for a pass.")

log = logging.getLogger(__name__)


class Reconciler:
    """Made anew for each term as leader."""

    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings) -> None:
        self._kube = kube
        self._caches = caches
        self._concurrency = settings.concurrency
        self._queue: WorkQueue[Key] = WorkQueue()
        self._memories: dict[Key, Memory] = {}
        self._feed = Feed(kube, settings.namespaces, self._summary_changed)
        self._events = Events(kube)
        self._hpas = Hpas(kube, caches, self._events)
        self._targets = Targets(kube, caches, self._feed, self._events, settings.address_policy, self.touch)
        self._census = CensusTaker(kube, self._targets.workloads, settings.namespaces, self.touch)
        self._gatekeeper = Gatekeeper(kube, caches, settings)
        stager = Stager(kube, self._targets, self._gatekeeper, self._events, settings.hpa_sync_period)
        self._scaler = Scaler(settings, caches, self._targets, self._hpas, stager, self._events)
        self._restorer = Restorer(kube, caches, self._targets, self._hpas, self._events)
        self._leftovers = Leftovers(kube, caches, self._hpas)
        self._forecast_jobs = ForecastJobs(kube, caches, settings, self.touch)
        self._job_scalers = JobScalers(kube, self._feed, settings)
        _DEPTH.set_function(lambda: len(self._queue))

    def touch(self, key: Key) -> None:
        self._queue.add(key)

    def hpa_moved(self, key: Key, old: Progress, new: Progress) -> None:
        if memory := self._memories.get(key):
            memory.hpa_moved(old, new, time.time())

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._feed.run())
                group.create_task(self._events.run())
                group.create_task(self._census.run())
                await self._caches.wait_until_synced()
                group.create_task(self._gatekeeper.run())
                group.create_task(self._forecast_jobs.run())
                await self._feed.tried.wait()
                group.create_task(self._job_scalers.run())
                self._summary_changed(None)
                for key in self._caches.named_by_hpas():
                    self._queue.add(key)
                for _ in range(self._concurrency):
                    group.create_task(self._queue.work(self._timed_attempt))
        finally:
            for key in list(self._memories):
                self._forget(key)
            await self._targets.close()

    def _summary_changed(self, uid: str | None) -> None:
        self._job_scalers.summary_changed(uid)
        for key in self._caches.keys.values() if uid is None else filter(None, [self._caches.keys.get(uid)]):
            self._queue.add(key)

    def _forget(self, key: Key) -> None:
        if memory := self._memories.pop(key, None):
            self._targets.stop_following(memory)
            self._hpas.forget(memory.uid)
            self._gatekeeper.set_stalled(key, False)
            self._forecast_jobs.forget(key)
            self._census.forget(key)

    async def _timed_attempt(self, key: Key) -> float | None:
        with _DURATION.time():
            return await self._attempt(key)

    async def _attempt(self, key: Key) -> float | None:
        autoscaler, memory = self._caches.autoscalers.items.get(key), self._memories.get(key)
        if autoscaler is None or (memory and memory.uid != autoscaler.stored.uid):
            self._forget(key)
        self._gatekeeper.review(key)
        if autoscaler is None:
            held = await self._leftovers.release(key, was_ours=memory is not None)
            return _FOREIGN_POLL if held else None
        memory = self._memories.setdefault(key, Memory(autoscaler.stored.uid, time.time()))
        try:
            await self._leftovers.release(key, was_ours=False)
            return await self._reconcile(autoscaler, memory)
        except TransientError as error:
            expected = isinstance(error, ApiError) and error.status in (404, 409)
            log.log(logging.DEBUG if expected else logging.WARNING, "Autoscaler %s: %s", key, error)
        except Exception:  # one Autoscaler must not stop the others
            log.exception("Autoscaler %s", key)
        _RECONCILES.labels("error").inc()
        memory.failures, memory.scale = memory.failures + 1, None
        return backoff_delay(memory.failures)

    async def _reconcile(self, autoscaler: Autoscaler, memory: Memory) -> float | None:
        """Returns the seconds until the next look."""
        stored, now = autoscaler.stored, time.time()
        status = AutoscalerStatus.parse_status(json.loads(autoscaler.status))
        if autoscaler.deleted is not None:
            return None if await self._restorer.finish(autoscaler, status, memory, now) else 1.0
        news, outcome = self._news(autoscaler, memory, now), Outcome(memory.unsaved)
        status = status.model_copy(update=memory.unsaved)
        outcome.recheck(now + _RESYNC * random.uniform(0.5, 1))
        if news.silent_since is not None and not news.fresh:
            outcome.recheck(news.silent_since + GRACE)
        supply = None
        try:
            proposals = news.summary.learned if news.fresh else ()
            outcome.status["learned"] = learned_after(stored.spec, status.learned or (), proposals)
            await self._restorer.set_finalizer(autoscaler, stored.spec.restore_on_delete)
            await self._scaler.run(autoscaler, status, news, memory, outcome)
            supply = await self._count_replicas(autoscaler, status, memory, outcome)
            memory.failures = 0
            _RECONCILES.labels("ready").inc()
        except NotYetError:
            if status.observed_generation is None or not (outcome.status.keys() - {"target", "learned"}):
                return outcome.recheck_at - time.time()
            outcome.findings["Ready"] = Finding("Unknown", "Starting", "the target is being read")
        except WeirError as error:
            await self._wake_if_stranded(autoscaler, status, error.reason)
            self._refuse(error, memory, outcome)
            self._gatekeeper.set_stalled(stored.key, True)
        except Exception:  # its status must not stay green
            log.exception("Autoscaler %s", stored.key)
            self._refuse(TransientError("InternalError", _BROKEN), memory, outcome)
            self._gatekeeper.set_stalled(stored.key, True)
        outcome.findings["SignalsHealthy"] = conditions.signals_healthy(
            news, outcome.status.get("timers", status.timers)
        )
        if supply is None:
            outcome.findings[REPLICAS_READY], outcome.status["ready_replicas"] = _NOT_COUNTED, None
            self._census.forget(stored.key)
        self._judge_objective(autoscaler, status, news, supply or Supply(), memory, outcome)
        await self._write_status(autoscaler, status, outcome, known=news.fresh or bool(news.summary.generation))
        memory.unsaved = {}
        return max(0.02, outcome.recheck_at - time.time())

    async def _count_replicas(
        self, autoscaler: Autoscaler, old: AutoscalerStatus, memory: Memory, outcome: Outcome
    ) -> Supply:
        status, clock = old.model_copy(update=outcome.status), Clock(time.time())
        before = _finding(old, REPLICAS_READY) if old.target == status.target else None
        finding, ready = await self._census.review(autoscaler.stored, status, before, memory, clock)
        outcome.findings[REPLICAS_READY], outcome.status["ready_replicas"] = finding, ready
        outcome.recheck(clock.next)
        replicas = status.replicas or 0
        return Supply(memory.plan, replicas, lacks_pods=finding.status == "False" or ready == 0 < replicas)

    def _judge_objective(
        self,
        autoscaler: Autoscaler,
        old: AutoscalerStatus,
        news: News,
        supply: Supply,
        memory: Memory,
        outcome: Outcome,
    ) -> None:
        spec, finding, clock = autoscaler.stored.parsed, _finding(old, OBJECTIVE_MET), Clock(time.time())
        before = Objective(finding, old.delay, memory.recent_delay) if finding and old.delay else None
        outcome.status["delay"] = None
        if not isinstance(spec, str) and (objective := judge_objective(spec, news, supply, before, clock)):
            outcome.findings[OBJECTIVE_MET], outcome.status["delay"], memory.recent_delay = objective
            outcome.recheck(clock.next)

    async def _wake_if_stranded(self, autoscaler: Autoscaler, status: AutoscalerStatus, reason: str) -> None:
        """Beside another HPA it is done only once, since whoever owns that may want zero."""
        new = not any(each.type == "Ready" and each.reason == reason for each in status.conditions)
        stranded = reason == "InvalidSpec" or (new and reason in ("TargetHeld", "HPANameTaken"))
        if stranded and not read_pause(dict(autoscaler.annotations), connector=False):
            for key, hpa in self._caches.hpas_of(autoscaler.stored.uid).items():
                await self._hpas.wake(key, hpa)

    def _news(self, autoscaler: Autoscaler, memory: Memory, now: float) -> News:
        stored = autoscaler.stored
        if not isinstance(spec := stored.parsed, str) and not needs_adapter(spec):
            return News(Summary(stored.generation))  # the adapter has no part in it
        latest = self._feed.summaries.get(stored.uid)
        memory.news = next_news(memory.news, latest, stored.generation, down=self._feed.down, now=now)
        return memory.news

    def _refuse(self, error: WeirError, memory: Memory, outcome: Outcome) -> None:
        lasting = isinstance(error, ApiError) and error.status in (400, 403, 422)
        if error.reason in ("APIError", "NotLeader") and not lasting and memory.failures < _PASSING_FAILURES:
            raise error
        if memory.follower:
            memory.follower.order(None)
        memory.failures, memory.scale = memory.failures + 1, None
        outcome.findings = {"Ready": Finding("False", error.reason, error.message)}
        if not isinstance(error, InvalidError):
            outcome.recheck(time.time() + backoff_delay(memory.failures, first=0.5, longest=5))
        _RECONCILES.labels("not_ready").inc()

    async def _write_status(
        self, autoscaler: Autoscaler, old: AutoscalerStatus, outcome: Outcome, *, known: bool
    ) -> None:
        stored, before = autoscaler.stored, {c.type: Finding(c.status, c.reason, c.message) for c in old.conditions}
        findings = outcome.findings
        if job := self._forecast_jobs.review(stored, before.get(FORECAST_SCHEDULED)):
            findings[FORECAST_SCHEDULED] = job
        if not known:  # after a restart, what was last said of the signals stands until the adapter answers
            findings |= {
                kind: before[kind] for kind in ("SignalsHealthy", "Active") if kind in before.keys() & findings
            }
        ordered = {k: findings[k] for k in _CONDITIONS if k in findings}
        merged = tuple(conditions.merged(old.conditions, ordered, stored.generation, time.time()))
        changes = outcome.status | {"observed_generation": stored.generation, "conditions": merged}
        new = {name: value for name, value in old.model_copy(update=changes).to_json().items() if value != {}}
        if new == json.loads(autoscaler.status):
            return
        path = kinds.AUTOSCALER.path(*stored.key, "status")
        self._caches.autoscalers.remember(await self._kube.set_part(path, stored.uid, "status", new))
        for kind, finding in ordered.items():
            alarm = (kind, finding.status) in _ALARMS or finding.reason in _ALARMING_LIMITS
            was = before.get(kind)
            limit = kind == "ScalingLimited" and finding.status == "True"
            recovered = was is not None and (kind, was.status) in _ALARMS and finding.status == "True"
            if kind != "Active" and (was is None or was.reason != finding.reason) and (alarm or limit or recovered):
                self._events.emit(stored, finding.reason, finding.message, warning=alarm)


def _finding(status: AutoscalerStatus, kind: str) -> Finding | None:
    return next((Finding(c.status, c.reason, c.message) for c in status.conditions if c.type == kind), None)
