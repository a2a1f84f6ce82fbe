"""Takes each JobScaler that needs a look. It has its own caches and queue, so that it never holds up an Autoscaler."""

import asyncio
import logging
import time
from dataclasses import dataclass

from controller.autoscalers.plan.conditions import Finding
from controller.autoscalers.plan.signals import News, next_news
from controller.jobs.conditions import OFF
from controller.jobs.objects import LABEL, Job, JobScaler
from controller.jobs.reconciler import Keeper
from controller.jobs.reporter import Reporter
from controller.runtime.events import Events
from controller.runtime.summaries import Feed
from controller.runtime.workqueue import WorkQueue
from controller.settings import ControllerSettings
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Key
from weir_core.kube.optional import OptionalInformer

_WORKERS = 8
_GAP = 0.5
"""The least time between two passes over one JobScaler, whose Jobs may change many times a second."""
_RESYNC = 300.0
_OLDEST_FEED = 6.0
_UNSEEN = Finding("False", "JobsUnreadable", "the controller may not list and watch Jobs here; run `weir doctor`")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _State:
    uid: str
    keeper: Keeper | None = None
    news: News | None = None
    next_pass: float = 0.0
    failures: int = 0


class JobScalers:
    """Made anew for each term as leader. With Jobs off it watches none, and only tells each JobScaler so."""

    def __init__(self, kube: Kube, feed: Feed, settings: ControllerSettings) -> None:
        self._kube = kube
        self._feed = feed
        self._enabled = settings.enable_jobs
        scope = settings.namespaces
        selected = {"labelSelector": settings.label_selector} if settings.label_selector else None
        self._scalers = OptionalInformer(
            kube, kinds.JOB_SCALER, JobScaler.read, self._scaler_changed, namespaces=scope, params=selected
        )
        self._jobs = OptionalInformer(
            kube, kinds.JOB, Job.read, self._job_changed, namespaces=scope, params={"labelSelector": LABEL}
        )
        self._reporter = Reporter(kube, Events(kube, kinds.JOB_SCALER), self._scalers.remember)
        self._queue: WorkQueue[Key] = WorkQueue()
        self._keys: dict[str, Key] = {}
        self._jobs_of: dict[Key, dict[str, Job]] = {}
        self._states: dict[Key, _State] = {}
        self._since: float | None = None
        """Since when every Job has been watched."""

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self._scalers.run())
            group.create_task(self._reporter.events.run())
            if self._enabled:
                group.create_task(self._jobs.run())
            for _ in range(_WORKERS):
                group.create_task(self._queue.work(self._attempt))
            await self._jobs.synced.wait()
            self._since = time.time()

    def summary_changed(self, uid: str | None) -> None:
        for key in self._keys.values() if uid is None else filter(None, [self._keys.get(uid)]):
            self._queue.add(key)

    def _scaler_changed(self, key: Key, old: JobScaler | None, new: JobScaler | None) -> None:
        if old:
            del self._keys[old.stored.uid]
        if new:
            self._keys[new.stored.uid] = key
        self._queue.add(key)

    def _job_changed(self, key: Key, old: Job | None, new: Job | None) -> None:
        if old and (new is None or new.scaler != old.scaler):
            owner = Key(key.namespace, old.scaler)
            del self._jobs_of[owner][key.name]
            if not self._jobs_of[owner]:
                del self._jobs_of[owner]
            if (state := self._states.get(owner)) and state.keeper:
                state.keeper.ledger.lost([key.name], time.time())
                self._queue.add(owner)
        if new:
            owner = Key(key.namespace, new.scaler)
            self._jobs_of.setdefault(owner, {})[key.name] = new
            if (state := self._states.get(owner)) and state.keeper:
                state.keeper.ledger.saw(new, time.time())
                self._queue.add(owner)

    async def _attempt(self, key: Key) -> float | None:
        """Returns the seconds until the next look."""
        scaler, state = self._scalers.items.get(key), self._states.get(key)
        if scaler is None or scaler.deleted:
            self._states.pop(key, None)
            return None
        if state is None or state.uid != scaler.stored.uid:
            state = self._states[key] = _State(scaler.stored.uid)
        if (early := state.next_pass - time.monotonic()) > 0:
            return early
        try:
            soon = await self._keep(scaler, state)
        except TransientError as error:
            expected = isinstance(error, ApiError) and error.status in (404, 409)
            log.log(logging.DEBUG if expected else logging.WARNING, "JobScaler %s: %s", key, error)
        except Exception:  # one JobScaler must not stop the others
            log.exception("JobScaler %s", key)
        else:
            state.failures, state.next_pass = 0, time.monotonic() + _GAP
            return 1.0 if soon else _RESYNC
        state.failures += 1
        wait = backoff_delay(state.failures, first=_GAP)
        state.next_pass = time.monotonic() + wait
        return wait

    async def _keep(self, scaler: JobScaler, state: _State) -> bool:
        """Returns whether to look again soon."""
        stored, now = scaler.stored, time.time()
        if not self._enabled:
            await self._reporter.write(scaler, {"Ready": OFF}, now, replicas=None, pending=None)
            return False
        if isinstance(stored.parsed, str):
            await self._reporter.write(scaler, {"Ready": Finding("False", "InvalidSpec", stored.parsed)}, now)
            return False
        if self._jobs.refused(stored.key.namespace):
            await self._reporter.write(scaler, {"Ready": _UNSEEN}, now)
            return True
        if self._since is None:
            return True
        state.keeper = state.keeper or Keeper(self._kube, self._reporter, self._jobs.remember, self._since)
        down = self._feed.down or time.monotonic() - self._feed.asked > _OLDEST_FEED
        latest = self._feed.summaries.get(stored.uid)
        news = state.news = next_news(state.news, latest, stored.generation, down=down, now=now)
        soon = await state.keeper.run(scaler, news, dict(self._jobs_of.get(stored.key, {})))
        return soon or news.silent_since is not None
