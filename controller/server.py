"""The controller as a process."""

import socket
import uuid
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import Any

from controller.autoscalers.reconciler import Reconciler
from controller.certificates.apiservices import ApiServices
from controller.fleets.loop import Fleets
from controller.runtime.caches import Caches, Progress
from controller.runtime.election import Elector
from controller.settings import ControllerSettings
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.ratelimit import TokenBucket
from weir_core.serving import HttpServer, health_pages, pages_app, run_together
from weir_core.telemetry import CONTENT_TYPE, render_registered


class _Leadership:
    """The caches are kept current on every replica, so that a new leader starts at once."""

    def __init__(self, kube: Kube, settings: ControllerSettings) -> None:
        self._kube = kube
        self._settings = settings
        self._reconciler: Reconciler | None = None
        self.duties: list[Callable[[], Coroutine[Any, Any, None]]] = []
        """More for the leader to run."""
        self.caches = Caches(kube, settings, self._touch, self._hpa_moved)

    async def lead(self) -> None:
        self._reconciler = Reconciler(self._kube, self.caches, self._settings)
        loops = [self._reconciler.run(), *(duty() for duty in self.duties)]
        if self._settings.enable_fleets:
            loops.append(Fleets(self._kube, self._settings).run())
        trust = None
        if name := self._settings.adapter_service:
            from controller.certificates.serving import CertificateKeeper  # which loads OpenSSL a second time

            certificates = CertificateKeeper(self._kube, name, self._settings)
            loops.append(certificates.run())
            trust = certificates.publish_again
        if name := self._settings.api_services:
            loops.append(ApiServices(self._kube, Key(self._settings.weir_namespace, name), trust).run())
        try:
            await run_together(*loops)
        finally:
            self._reconciler = None

    def _touch(self, key: Key) -> None:
        if self._reconciler:
            self._reconciler.touch(key)

    def _hpa_moved(self, key: Key, old: Progress, new: Progress) -> None:
        if self._reconciler:
            self._reconciler.hpa_moved(key, old, new)


async def _metrics() -> tuple[int, str, bytes]:
    return 200, CONTENT_TYPE, render_registered()


async def serve(settings: ControllerSettings) -> None:
    """Runs until cancelled. Raises InvalidError if it cannot start."""
    identity = f"{socket.gethostname()}_{uuid.uuid4().hex[:12]}"
    agent = f"weir-controller ({identity})"  # so that an audit log tells the replicas apart
    async with AsyncExitStack() as stack:
        bucket = TokenBucket(settings.kube_api_qps, settings.kube_api_burst)
        kube = await Kube.connect(settings.kubeconfig, settings.context, agent=agent, bucket=bucket)
        stack.push_async_callback(kube.close)
        leadership = _Leadership(kube, settings)
        health = health_pages(lambda: None if leadership.caches.synced else "the resources have not been listed yet")
        probes = HttpServer(pages_app(health), settings.probe_address)
        metrics = HttpServer(pages_app({"/metrics": _metrics}), settings.metrics_address)
        servers = [probes.run, metrics.run]
        if name := settings.webhook_service:
            from controller.admission.server import Webhook

            webhook = Webhook(kube, leadership.caches, settings, name)
            servers.append(webhook.run)
            leadership.duties.append(webhook.lead)
        if settings.leader_elect:
            # A client of its own, so that renewals never queue behind the rate limit.
            lease_client = await Kube.connect(settings.kubeconfig, settings.context, agent=agent)
            stack.push_async_callback(lease_client.close)
            elector = Elector(lease_client, Key(settings.weir_namespace, settings.lease_name), identity)
            kube.before_write = elector.fence
            work = elector.run(leadership.lead)
        else:
            work = leadership.lead()
        await run_together(*(run() for run in servers), leadership.caches.run(), work)
