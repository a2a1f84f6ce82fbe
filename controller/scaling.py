"""One pass over a valid Autoscaler: look, decide, and write what differs."""

import asyncio
import math
import time
from dataclasses import replace
from weakref import WeakValueDictionary

from controller.caches import Autoscaler, Caches, Hpa, Progress
from controller.decide import conditions
from controller.decide.hpa import desired_hpa
from controller.decide.news import News
from controller.decide.plan import Plan, decide, recommended
from controller.decide.release import wake_on_release
from controller.decide.situation import Situation, read_pause
from controller.events import Events
from controller.follower import Order
from controller.hpas import Hpas
from controller.memory import Memory
from controller.outcome import Outcome
from controller.outdated import Outdated
from controller.settings import ControllerSettings
from controller.staging.ramp import proxy_count
from controller.staging.stager import Sight, Stager
from controller.targets import Found, NotYetError, Targets, describe
from weir_core.duration import parse_time
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.kube.kinds import Key
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import AutoscalerStatus, Bounds, Timers
from weir_core.resources.stored import Stored
from weir_core.text import printable

_PREVIEW_POLL = 5.0
_FIRST_READING_WAIT = 3.0
"""A new HPA waits this long for its first Reading, so that it starts out with the partition limit."""
_RELEASING = ("TargetHeld", "ConnectorNotFound", "ConnectorNotAllowed", "ConnectionNotAllowed")


class Scaler:
    def __init__(
        self, settings: ControllerSettings, caches: Caches, targets: Targets, hpas: Hpas, stager: Stager, events: Events
    ) -> None:
        self._settings = settings
        self._outdated = Outdated(caches, hpas, targets.proxies, settings.hpa_sync_period)
        self._targets = targets
        self._hpas = hpas
        self._stager = stager
        self._events = events
        self._locks: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()

    async def run(
        self, autoscaler: Autoscaler, status: AutoscalerStatus, news: News, memory: Memory, outcome: Outcome
    ) -> None:
        """Raises WeirError, or NotYetError."""
        stored = autoscaler.stored
        spec = stored.spec
        if self._settings.metrics_api == "none" and spec.mode != "Preview":
            await self._hpas.release_all(stored)  # they have no signals any more
            raise InvalidError("PreviewOnly", "the controller runs with --metrics-api none; set mode: Preview")
        target = printable(describe(spec))
        if status.target != target or (status.recommendation is not None and spec.mode == "Auto"):
            timers = Timers(hpa_deleted=status.timers and status.timers.hpa_deleted)
            outcome.status |= {"timers": timers, "original_replicas": None, "bounds": None, "recommendation": None}
            outcome.status["staging"] = None
        if not spec.staged:
            outcome.status["staging"], memory.staged_at = None, None
        outcome.status["target"] = target
        # Two Autoscalers that want one target take turns, so that the second sees what the first has made.
        shared = spec.connector.connector_name if spec.connector else (stored.key.namespace, describe(spec))
        lock = self._locks.setdefault(shared, asyncio.Lock())
        try:
            async with lock:
                await self._scale(autoscaler, status.model_copy(update=outcome.status), news, memory, outcome)
        except WaitingError as error:
            if spec.connector and error.reason in _RELEASING:
                await self._outdated.release(stored, outcome)
            raise

    async def _scale(
        self, autoscaler: Autoscaler, status: AutoscalerStatus, news: News, memory: Memory, outcome: Outcome
    ) -> None:
        stored, now = autoscaler.stored, time.time()
        spec = stored.spec
        await self._outdated.drop(stored, None, status, outcome)
        key, hpa = self._hpas.claim(stored) if self._settings.metrics_api != "none" else (None, None)
        if await self._hpas.release_all(stored, keep=key) and key:
            self._hpas.claim(stored)  # raises, since the one that was given back holds the target
        basis = (stored.generation, hpa and hpa.progress, now // (_PREVIEW_POLL if spec.proxied else 60))
        # Until the HPA has seen the zero, its status cannot show that somebody undid it.
        unseen_zero = status.replicas == 0 and bool(hpa and hpa.progress and hpa.progress.current and not spec.proxied)
        if unseen_zero:
            outcome.recheck(now + self._settings.hpa_sync_period)
        if basis != memory.scale_basis or spec.staged or unseen_zero:
            memory.scale, memory.scale_basis = None, basis
        from_memory = memory.scale is not None
        found, situation, plan, sight = await self._look(autoscaler, status, news, hpa, memory, outcome)
        if from_memory and (plan != memory.plan or plan.replicas is not None):
            memory.scale = None  # nothing is changed on the strength of an old count
            found, situation, plan, sight = await self._look(autoscaler, status, news, hpa, memory, outcome)
        if hpa is None and not news.summary.generation and now < memory.first_seen + _FIRST_READING_WAIT:
            outcome.recheck(memory.first_seen + _FIRST_READING_WAIT)
            raise NotYetError
        outcome.status["timers"] = plan.timers
        if spec.mode == "Auto" and status.original_replicas is None:
            outcome.status["original_replicas"] = found.count.configured or found.real
        try:
            current = await self._carry_out(stored, situation, plan, found.real, key, hpa, memory, outcome)
        except TransientError:
            wish = plan.replicas or situation.count.current
            if sight and wish > found.real and (hpa is None or hpa.staged):
                # An HPA that cannot be written goes on deciding, and its rises must still reach the workload.
                await self._stager.follow(stored, situation, plan, wish, sight, status.staging, memory, outcome)
            raise
        memory.plan = plan
        floor, ceiling = plan.floor, plan.ceiling
        outcome.status |= {
            "hpa_name": key and key.name,
            "replicas": found.real if spec.proxied else current,
            "recommendation": current if spec.mode == "Preview" else None,
            "bounds": Bounds(
                min=floor.replicas, max=ceiling.replicas, min_reason=floor.reason, max_reason=ceiling.reason
            ),
        }
        if sight:
            await self._stager.follow(stored, situation, plan, current, sight, status.staging, memory, outcome)
        elif not spec.proxied:  # left from staging, and only now does the HPA no longer drive it
            await self._targets.proxies.delete(stored)
        trouble = await self._targets.trouble(stored, memory, now)
        outcome.findings |= {
            "Ready": conditions.ready(situation, key.name if key else "", self._hpas.lacks_tolerance(stored.uid)),
            "Active": conditions.active(situation, plan),
            "ScalingLimited": conditions.scaling_limited(situation, plan, trouble),
        }
        outcome.recheck(plan.recheck_at)
        if spec.mode == "Preview" and not spec.connector:
            outcome.recheck(now + _PREVIEW_POLL)
        elif memory.rival.wants_name(now):
            outcome.recheck(now + 0.5)
        elif memory.rival.confirmed_until > now:
            outcome.recheck(memory.rival.confirmed_until)

    async def _look(
        self,
        autoscaler: Autoscaler,
        status: AutoscalerStatus,
        news: News,
        hpa: Hpa | None,
        memory: Memory,
        outcome: Outcome,
    ) -> tuple[Found, Situation, Plan, Sight | None]:
        stored = autoscaler.stored
        found = await self._targets.find(stored, memory)
        self._targets.check_claim(stored, found)
        await self._outdated.drop(stored, found.purpose, status, outcome)
        count, sight = found.count, None
        if (scale := memory.scale) and (ref := stored.spec.scale_target_ref):
            memory.saw_target(scale.uid)
            if scale.unset and stored.spec.mode == "Auto":  # until it is set, the HPA cannot read the count either
                memory.scale = await self._targets.workloads.write(stored.key.namespace, ref, scale.replicas)
        if stored.spec.staged and memory.scale:
            sight = await self._stager.look(stored, memory.scale)
            count = count._replace(in_service=sight.lineup.in_service)
            found = replace(found, proxy_status=sight.proxy_status(count.in_service))
        if found.proxy_status:
            proxy = await self._targets.proxies.ensure(stored, found.purpose, count.current, found.proxy_status)
            count = count._replace(current=proxy.replicas)
        pause = read_pause(dict(autoscaler.annotations), connector=stored.spec.connector is not None)
        resumed = pause is None and status.bounds is not None and status.bounds.max_reason == "Paused"
        taken_over = hpa is not None and (hpa.owner.uid != stored.uid or hpa.staged != stored.spec.staged)
        if sight and pause and pause.replicas is None and count.current != found.real:
            # Whoever paused it may scale by hand, and the HPA is to carry on from there.
            await self._targets.proxies.set_replicas(stored, found.real)
            count = count._replace(current=found.real)
        situation = Situation(
            stored.spec,
            news,
            count,
            (status.timers or Timers()).model_copy(update={"hpa_deleted": None}),
            parse_time(stored.created),
            pause,
            handover=resumed or taken_over,
            last_change=_last_change(hpa.progress if hpa else None, count.current),
        )
        plan = decide(situation, time.time())
        if sight:
            plan = replace(plan, replicas=proxy_count(situation, plan, found.real))
        return found, situation, plan, sight

    async def _carry_out(
        self,
        stored: Stored[AutoscalerSpec],
        situation: Situation,
        plan: Plan,
        real: int,
        key: Key | None,
        hpa: Hpa | None,
        memory: Memory,
        outcome: Outcome,
    ) -> int:
        """Returns the count afterwards."""
        spec, current, replicas = stored.spec, situation.count.current, plan.replicas
        if key is None:
            replicas = recommended(situation, plan)
        elif spec.connector and plan.floor == plan.ceiling and (situation.count.held or situation.pause):
            replicas = plan.floor.replicas  # at once, so that nothing is left pending when the hold ends
        wake, api = wake_on_release(situation, plan, real, hpa.release if hpa else None), self._settings.metrics_api
        # Going to zero comes first, since the HPA's bounds then open up again. A first HPA comes before that.
        if replicas == 0 != current and key and hpa:
            if wake and not (hpa.release and hpa.release.wake):  # so does the record of who is to wake it
                held = desired_hpa(stored, key.name, replace(plan, hpa_bounds=(1, current)), api)
                hpa = await self._hpas.apply(stored, held, hpa, wake)
            await self._write(stored, current, 0, plan, memory, outcome)
        try:
            if key:
                await self._hpas.apply(stored, desired_hpa(stored, key.name, plan, api), hpa, wake)
        except TransientError:
            if replicas and not current:  # a refused HPA must not keep a workload at zero
                await self._write(stored, current, replicas, plan, memory, outcome)
            raise
        if replicas not in (None, current) and (replicas or not hpa):
            await self._write(stored, current, replicas or 0, plan, memory, outcome)
        current = current if replicas is None else replicas
        if memory.follower and spec.connector:
            known = situation.news.fresh and not situation.news.summary.reason
            # A step down that is pending when a signal is lost waits too, except as far as a ceiling demands it.
            least = plan.floor.replicas if known else max(plan.floor.replicas, situation.count.configured or 0)
            tasks = min(max(current, least), plan.ceiling.replicas)
            alone = spec.mode == "Preview" or (situation.pause is not None and situation.pause.replicas is None)
            memory.follower.order(None if alone else Order(tasks, spec.connector.worker_wait))
        return current

    async def _write(
        self, stored: Stored[AutoscalerSpec], old: int, new: int, plan: Plan, memory: Memory, outcome: Outcome
    ) -> None:
        ref = stored.spec.scale_target_ref
        if stored.spec.proxied or ref is None:
            await self._targets.proxies.set_replicas(stored, new)
            return
        assert memory.scale is not None
        await self._targets.workloads.write(stored.key.namespace, ref, new, memory.scale.version)
        if memory.written == new and memory.plan == plan:
            memory.rival.saw_reset(old, time.time())
        # The HPA's status does not show a reset that comes before its next sync, so look again.
        memory.written, memory.scale = new, None
        outcome.recheck(time.time() + self._settings.hpa_sync_period)
        why = (plan.floor if new else plan.ceiling).reason
        why = "a signal is awake" if why == "MinReplicas" and plan.awake else why
        self._events.emit(stored, "Woken" if new else "ScaledToZero", f"scaled from {old} to {new}: {why}")


def _last_change(reported: Progress | None, current: int) -> float:
    if reported is None:
        return 0.0
    # lastScaleTime is rounded down to the second.
    return reported.last_scaled + 1 if reported.desired == current else math.inf
