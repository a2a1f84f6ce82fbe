"""Counts the objects of a Swift container, or reads the latest measure of a Gnocchi metric."""

import time
from datetime import datetime
from urllib.parse import quote, urlencode

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.openstack.keystone import Grant, login_request, read_grant
from metrics_adapter.sources.redial import DIAL_TIMEOUT
from metrics_adapter.sources.rest import RestSource, no_data, number, segment
from metrics_adapter.sources.steps import last_whole_step
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.large_replies import decode
from weir_core.net.renewal import Renewed
from weir_core.resources.access import HttpSystem
from weir_core.sources.openstack import GnocchiMetric, OpenstackQuery, OpenstackSystem, SwiftContainer

PAGE = 1000
MAX_PAGES = 10
_SHORTEST_WINDOW = 600
_SWIFT, _GNOCCHI = "object-store", "metric"
_MISSING = {
    _SWIFT: "Swift has no such container",
    _GNOCCHI: "Gnocchi has no such metric, or its archive policy lacks the aggregation or the granularity",
}


class OpenstackSource(RestSource[OpenstackQuery]):
    """The Connection's own URL is Keystone's. The services have a client of their own, with the same TLS settings."""

    api = "Swift or Gnocchi"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(OpenstackSystem)
        super().__init__(endpoint, system=HttpSystem(url=system.url, url_from=system.url_from, tls=system.tls))
        self._login = login_request(endpoint, system)
        self._region = (endpoint.optional_text(system.region) or "").strip()
        self._urls = {_SWIFT: system.swift_url, _GNOCCHI: system.gnocchi_url}
        self._services = self.own(HttpClient(endpoint.policy, endpoint.tls_context(system.tls)))
        self._grant = self.own(Renewed(self._log_in))

    async def _log_in(self) -> tuple[Grant, float]:
        path = "/auth/tokens" if self._http.url.endswith("/v3") else "/v3/auth/tokens"
        try:
            return read_grant(await self.request(path, DIAL_TIMEOUT, body=self._login), self._region)
        except TransientError as error:
            raise TransientError(error.reason, f"cannot get a token from Keystone: {error.message}") from None

    async def _send(self, method: str, service: str, path: str, timeout: float, **parameters: object) -> Reply:
        grant = await self._grant.get()
        if not (base := self._urls[service] or grant.urls.get(service)):
            message = f"the catalog has no public {service} service; check region and projectId, or give its URL"
            raise TransientError("NotFound", message)
        asked = urlencode({name: value for name, value in parameters.items() if value}, quote_via=quote)
        url = encode_url(base).rstrip("/") + path + (asked and f"?{asked}")
        headers = {"X-Auth-Token": grant.token, "Accept": "application/json"}
        reply = await self._services.request(method, url, timeout=timeout, headers=headers)
        if reply.status == 401:
            self._grant.refused()
        if reply.status == 404:
            raise TransientError("NotFound", _MISSING[service])
        reply.raise_for_status()
        return reply

    async def measure(self, query: OpenstackQuery, started: float, timeout: float) -> Result:
        if query.gnocchi:
            return await self._latest(query.gnocchi, started, timeout)
        assert query.swift is not None
        return await self._count(query.swift, started, timeout)

    async def _count(self, query: SwiftContainer, started: float, timeout: float) -> Result:
        if "/" in query.container:  # Swift decodes it, and would take the rest for an object's name
            return Failure("InvalidQuery", "a container's name has no /; give a folder as prefix")
        path, count, marker = f"/{segment(query.container)}", 0, ""
        if not (query.prefix or query.delimiter or query.only_files):
            reply = await self._send("HEAD", _SWIFT, path, timeout)
            return Sample(float(reply.headers["X-Container-Object-Count"]), started)
        for _ in range(MAX_PAGES):
            filters = {"prefix": query.prefix, "delimiter": query.delimiter, "marker": marker}
            reply = await self._send("GET", _SWIFT, path, timeout, limit=PAGE, **filters)
            entries = await decode(len(reply.body), reply.json) if reply.status != 204 else []
            names = [entry.get("subdir") or entry["name"] for entry in entries]
            count += sum(not (query.only_files and name.endswith(query.delimiter or "/")) for name in names)
            if len(names) < PAGE:
                return Sample(float(count), started)
            marker = names[-1]
        return Sample(float(count), started, at_least=True)

    async def _latest(self, metric: GnocchiMetric, started: float, timeout: float) -> Result:
        now, step = time.time(), int(metric.granularity)
        asked = {"aggregation": metric.aggregation, "granularity": step}
        start = int(now - max(3 * step, _SHORTEST_WINDOW))
        reply = await self._send(
            "GET", _GNOCCHI, f"/v1/metric/{segment(metric.id)}/measures", timeout, start=start, **asked
        )
        measures = await decode(len(reply.body), reply.json)
        if not isinstance(measures, list):
            raise TypeError
        points = [(datetime.fromisoformat(moment).timestamp() + step, number(value)) for moment, _, value in measures]
        if not points:
            return no_data(metric.on_empty, started, "the metric has no recent measure")
        if metric.aggregation in ("sum", "count"):
            return last_whole_step(points, now, started)
        return Sample(points[-1][1], started)


class OpenstackDriver(Driver[OpenstackQuery]):
    trial_query = OpenstackQuery(swift=SwiftContainer(container="weir-doctor"))
    harmless_in_trial = ("NotFound", "AccessDenied")  # the login may be meant for Gnocchi alone

    def open(self, endpoint: Endpoint) -> OpenstackSource:
        return OpenstackSource(endpoint)
