"""Reads one pod again and again, over one connection that ends with the pod."""

import asyncio
import time
from collections.abc import Collection, Mapping

from metrics_adapter.sources.base import Failure
from metrics_adapter.sources.scrape.page import Page
from metrics_adapter.sources.scrape.pod import Pod
from metrics_adapter.sources.scrape.rate import Rate
from metrics_adapter.sources.scrape.total import Read
from weir_core.errors import TransientError, WeirError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient
from weir_core.net.resolving import SILENT, bracketed
from weir_core.sources.scrape import SOURCE, Scrape

_TIMEOUT = 5.0


class PodReader:
    def __init__(
        self, pod: Pod, scrape: Scrape, policy: AddressPolicy, services: Mapping[str, Collection[str]]
    ) -> None:
        """`policy` has the pod's namespace, and so lets no redirect leave the pod's address and port."""
        self.last: Read | Failure | None = None
        self.pod = pod
        self._scrape = scrape
        self._policy = policy
        self._services = services
        self._rate = Rate()

    async def run(self, offset: float) -> None:
        interval = SOURCE.refresh_interval
        await asyncio.sleep(offset % interval)
        http, due = HttpClient(self._policy), time.monotonic()
        try:
            while True:
                try:
                    self.last = await self._read(http)
                except WeirError as error:
                    self.last = self._explained(error)
                # It keeps its place in the interval, so that the pods stay spread out.
                await asyncio.sleep(interval - (time.monotonic() - due) % interval)
        finally:
            await http.close()

    async def _read(self, http: HttpClient) -> Read:
        page, scrape = Page(self._scrape), self._scrape
        reply = await http.request("GET", self._url(), timeout=_TIMEOUT, sink=page.feed)
        if reply.status != 200:
            cure = "check path" + (f"; the server needs {scrape.hint}" if scrape.hint else "")
            cure = "a scrape sends no login" if reply.status in (401, 403) else cure
            raise TransientError("UpstreamError", f"port {self.pod.port} answered HTTP {reply.status}; {cure}")
        now, value = time.monotonic(), page.total()
        if not scrape.rate:
            return Read(value, now)
        rate, whole = self._rate.add(now, value)
        return Read(rate, now, whole)

    def _url(self) -> str:
        pod = self.pod
        if pod.port is None:
            why = ", as one with hostNetwork must" if isinstance(self._scrape.port, int) else ""
            raise TransientError("PortNotFound", f"it declares no TCP port {self._scrape.port}{why}; check port")
        holders = self._services.get(pod.address)
        if holders and self._policy.namespace not in holders and not pod.host_network:  # a node's address is shared
            raise TransientError("AddressDenied", f"its address {pod.address} is another namespace's Service's")
        return f"http://{bracketed(pod.address)}:{pod.port}{self._scrape.path}"

    def _explained(self, error: WeirError) -> Failure:
        if error.reason in SILENT:
            cure = f"check that it listens on port {self.pod.port}, and that no NetworkPolicy keeps Weir's adapter out"
            return Failure(error.reason, f"{error.message}; {cure}")
        if error.reason == "Redirected":
            return Failure(error.reason, "it redirects to another address or port; check port and path")
        if error.reason == "RateLimited":
            return Failure(error.reason, "it asked for a pause (Retry-After)")
        return Failure(error.reason, error.message)
