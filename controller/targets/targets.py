"""The thing that an Autoscaler scales, whether a workload or a connector, really or in Preview."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from controller.autoscalers.plan.situation import Cause, Count
from controller.autoscalers.state import Memory
from controller.runtime.caches import PREVIEW, STAGED, Caches, claims
from controller.runtime.events import Events
from controller.runtime.summaries import Feed
from controller.targets.conflicts import other_writer
from controller.targets.connector import Follower, Hooks
from controller.targets.proxies import Proxies
from controller.targets.workers import Workers
from controller.targets.workloads import Workloads
from weir_core.connectors import Connector, RestConnector, StrimziConnector, cluster_id, connector_id
from weir_core.errors import WaitingError, WeirError
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Key
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored


class NotYetError(Exception):
    """A first answer is on its way, and another reconcile will follow it."""


@dataclass(frozen=True)
class Found:
    real: int
    count: Count
    purpose: str = ""
    """What its proxy stands for, if it needs one."""
    proxy_status: ScaleProxyStatus | None = None


def describe(spec: AutoscalerSpec) -> str:
    if spec.connector:
        return f"{'KafkaConnector' if spec.connector.strimzi else 'Connector'}/{spec.connector.connector_name}"
    assert spec.scale_target_ref is not None
    return f"{spec.scale_target_ref.kind}/{spec.scale_target_ref.name}"


def staged_purpose(spec: AutoscalerSpec) -> str:
    return STAGED + describe(spec)


class Targets:
    def __init__(
        self,
        kube: Kube,
        caches: Caches,
        feed: Feed,
        events: Events,
        policy: AddressPolicy,
        touch: Callable[[Key], None],
    ) -> None:
        self._kube = kube
        self._caches = caches
        self._events = events
        self._policy = policy
        self._touch = touch
        self._discovery = Discovery(kube)
        self.workloads = Workloads(kube, self._discovery)
        self.proxies = Proxies(kube, caches)
        self._workers = Workers(caches, feed, self.workloads)
        self._stopping: set[asyncio.Task[None]] = set()

    async def find(self, autoscaler: Stored[AutoscalerSpec], memory: Memory) -> Found:
        """Raises WeirError or NotYetError. A workload is read only if `memory.scale` is None."""
        spec = autoscaler.spec
        if spec.scale_target_ref is None:
            return self._find_connector(autoscaler, memory)
        self.stop_following(memory)
        if memory.scale is None:
            memory.scale = await self.workloads.read(autoscaler.key.namespace, spec.scale_target_ref)
        replicas, selector = memory.scale.replicas, memory.scale.selector
        if spec.staged:  # its proxy's status takes a look at the pods
            return Found(replicas, Count(replicas), staged_purpose(spec))
        if spec.mode == "Auto":
            return Found(replicas, Count(replicas))
        status = ScaleProxyStatus(replicas=replicas, pod_selector=selector or None)
        return Found(replicas, Count(replicas), PREVIEW + describe(spec), status)

    def check_claim(self, autoscaler: Stored[AutoscalerSpec], found: Found) -> None:
        """A connector has one holder in the whole cluster: the oldest proxy that stands for it."""
        status, proxies = found.proxy_status, self._caches.proxies.items
        if status is None:
            return
        own, namespace = self.proxies.of(autoscaler), autoscaler.key.namespace
        for key in sorted(self._caches.claimants(claims(namespace, found.purpose, status)) - {autoscaler.key}):
            other, ahead = proxies[key], True
            if own and own.purpose == found.purpose:
                # Any Connect can report any worker, so from another namespace that alone unseats no holder.
                certain = other.purpose == own.purpose or key.namespace == namespace
                ahead = certain and (other.created, key) < (own.created, autoscaler.key)
            if ahead:
                message = f"connector {status.connector!r} is already scaled by Autoscaler {key}; delete one of the two"
                raise WaitingError("TargetHeld", message)

    async def trouble(self, autoscaler: Stored[AutoscalerSpec], memory: Memory, now: float) -> Cause | None:
        """What keeps the HPA's decisions from taking effect."""
        spec, rival, follower = autoscaler.spec, memory.rival, memory.follower
        if spec.mode == "Preview":
            return None
        field = "tasksMax" if spec.connector else "replicas"
        if rival.wants_name(now):
            try:
                if follower:
                    rival.name = other_writer(await follower.connector.metadata(), field, rival.last - 30)
                elif spec.scale_target_ref:
                    metadata = await self.workloads.metadata(autoscaler.key.namespace, spec.scale_target_ref)
                    rival.name = other_writer(metadata, field, rival.last - 30)
            except WeirError:
                pass  # Weir may not read every kind that it can scale, and the finding stands without a name
        shown = "tasks.max" if spec.connector and not spec.connector.strimzi else f"spec.{field}"
        return rival.cause(shown, now) or (follower.trouble if follower else None)

    def stop_following(self, memory: Memory) -> None:
        if memory.follower:
            task, memory.follower = memory.follower.stop(), None
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._stopping, return_exceptions=True)

    def _find_connector(self, autoscaler: Stored[AutoscalerSpec], memory: Memory) -> Found:
        spec = autoscaler.spec
        assert spec.connector is not None
        try:
            follower, purpose = self._follow(autoscaler, memory)
        except WeirError:
            self.stop_following(memory)
            raise
        seen = follower.seen
        if seen is None:
            raise follower.error or NotYetError()
        status = ScaleProxyStatus(replicas=seen.real, tasks=seen.counts)
        if spec.mode == "Preview":
            return Found(seen.real, Count(seen.configured), PREVIEW + purpose, status)
        known = self.proxies.of(autoscaler)
        worker = seen.status.worker or (known and known.status.worker) or None
        if not worker and not known and spec.connector.connection_ref:
            raise WaitingError("ConnectorNotStarted", "Connect has not started the connector yet")
        status = status.model_copy(update={"connector": spec.connector.connector_name, "worker": worker})
        held = (seen.configured, seen.held) if seen.held else None
        count = Count(seen.configured, held, seen.configured if seen.short else None, seen.configured)
        return Found(seen.real, count, purpose, status)

    def _follow(self, autoscaler: Stored[AutoscalerSpec], memory: Memory) -> tuple[Follower, str]:
        ref, namespace = autoscaler.spec.connector, autoscaler.key.namespace
        assert ref is not None
        name, cluster = ref.connector_name, ""
        open_connector: Callable[[], Connector]
        if ref.connection_ref:
            endpoint = self._caches.connections.resolve_connector(namespace, ref.connection_ref, name)
            cluster = cluster_id(endpoint)
            purpose = connector_id(cluster, name)
            identity, open_connector = (endpoint.identity, name), partial(RestConnector, endpoint, name, self._policy)
        else:
            purpose, identity = f"KafkaConnector {namespace}/{name}", ("", name)
            open_connector = partial(StrimziConnector, self._kube, self._discovery, Key(namespace, name))
        if memory.follower is None or memory.follower.identity != identity:
            self.stop_following(memory)

            def wrote(old: int, new: int) -> None:
                self._events.emit(autoscaler, "TasksScaled", f"changed tasks.max from {old} to {new}")

            touch, ready = partial(self._touch, autoscaler.key), partial(self._workers.ready, namespace, cluster)
            hooks = Hooks(touch, wrote, self._kube.before_write, ready)
            memory.follower = Follower(identity, open_connector(), memory.rival, hooks)
        return memory.follower, purpose
