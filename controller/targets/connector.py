"""A connector's tasks, by Connect's REST API or by Strimzi's KafkaConnector. Its HPA drives a proxy."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from controller.runtime.caches import Caches
from controller.runtime.conditions import Cause
from controller.targets.base import Context, Decision, NotYetError, Observation, Target, TargetState
from controller.targets.claims import claim_connector
from controller.targets.decision import Count
from controller.targets.driver import ConnectorDriver, Hooks, Order
from controller.targets.proxies import Proxies
from controller.targets.workers import Workers
from weir_core.connectors import Connector, RestConnector, StrimziConnector, cluster_id, connector_id
from weir_core.errors import WaitingError, WeirError
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.kube.kinds import Key
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.status import ScaleProxyStatus
from weir_core.resources.stored import Stored


class ConnectorTarget(Target):
    """It only reads and instructs each connector's driver, so it never waits for Connect."""

    def __init__(
        self,
        kube: Kube,
        caches: Caches,
        discovery: Discovery,
        workers: Workers,
        policy: AddressPolicy,
    ) -> None:
        super().__init__(Proxies(kube, caches))
        self._kube = kube
        self._caches = caches
        self._discovery = discovery
        self._workers = workers
        self._policy = policy
        self._stopping: set[asyncio.Task[None]] = set()

    async def observe(self, context: Context) -> Observation:
        stored, ref = context.stored, context.spec.connector
        assert ref is not None
        try:
            driver, purpose = self._driver(stored, context.state)
        except WeirError:
            self.stop(context.state)
            raise
        seen = driver.seen
        if seen is None:
            raise driver.error or NotYetError()
        status = ScaleProxyStatus(replicas=seen.real, tasks=seen.counts)
        if context.spec.mode == "Preview":  # which claims nothing, and which no state of the connector holds
            return Observation(seen.real, Count(seen.configured), purpose, status)
        known = self._caches.proxy_of(stored)
        worker = seen.status.worker or (known and known.status.worker) or None
        if not worker and not known and ref.connection_ref:
            raise WaitingError("ConnectorNotStarted", "Connect has not started the connector yet")
        status = status.model_copy(update={"connector": ref.connector_name, "worker": worker})
        claim_connector(self._caches, stored, purpose, status)
        held = (seen.configured, seen.held) if seen.held else None
        count = Count(seen.configured, held, seen.configured if seen.short else None, seen.configured)
        return Observation(seen.real, count, purpose, status)

    def count_to_set(self, decision: Decision) -> int | None:
        _, situation, plan = decision
        if plan.floor == plan.ceiling and (situation.count.held or situation.pause):
            return plan.floor.replicas  # at once, so that nothing is left pending when the hold ends
        return plan.replicas

    async def apply(self, context: Context, decision: Decision, count: int) -> None:
        (_, situation, plan), ref, driver = decision, context.spec.connector, context.state.driver
        assert ref is not None
        assert driver is not None
        known = situation.signals.fresh and not situation.signals.summary.reason
        # A step down that is pending when a signal is lost waits too, except as far as a ceiling demands it.
        least = plan.floor.replicas if known else max(plan.floor.replicas, situation.count.configured or 0)
        tasks = min(max(count, least), plan.ceiling.replicas)
        alone = situation.pause is not None and situation.pause.replicas is None
        if not alone and situation.count.configured not in (None, tasks):
            context.journal.will_write(situation.count.configured or 0, tasks, time.time())
        driver.order(None if alone else Order(tasks, ref.worker_wait))

    async def trouble(self, context: Context, now: float) -> Cause | None:
        ref, driver, conflict = context.spec.connector, context.state.driver, context.state.conflict
        assert driver is not None
        await conflict.find_name(driver.connector.metadata, "tasksMax", now)
        return conflict.cause("spec.tasksMax" if ref and ref.strimzi else "tasks.max", now) or driver.trouble

    def stop(self, state: TargetState) -> None:
        if state.driver:
            task, state.driver = state.driver.stop(), None
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)

    async def close(self) -> None:
        await asyncio.gather(*self._stopping, return_exceptions=True)

    def _driver(self, autoscaler: Stored[AutoscalerSpec], state: TargetState) -> tuple[ConnectorDriver, str]:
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
        if state.driver is None or state.driver.identity != identity:
            self.stop(state)

            def wrote(old: int, new: int) -> None:
                if state.journal:  # the driver also undoes a reset by itself, with no new order
                    state.journal.will_write(old, new, time.time())
                    state.journal.saw(old, time.time())
                    state.journal.saw(new, time.time())

            touch, ready = (
                partial(self._caches.on_change, autoscaler.key),
                partial(self._workers.ready, namespace, cluster),
            )
            hooks = Hooks(touch, wrote, self._kube.before_write, ready)
            state.driver = ConnectorDriver(identity, open_connector(), state.conflict, hooks)
        return state.driver, purpose
