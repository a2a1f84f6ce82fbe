"""Queues through the management API."""

import asyncio
import time
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from metrics_adapter.sources.base import Failure, Result
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.rabbitmq.address import Address
from metrics_adapter.sources.rabbitmq.measures import COLUMNS, measure
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.http_system import HttpSystemClient
from weir_core.logins.oauth import basic_authorization
from weir_core.net.large_replies import decode
from weir_core.resources.access import Header, HttpSystem
from weir_core.resources.values import KeyRef
from weir_core.sources.rabbitmq import MeteredRabbitQuery, RabbitQuery, RabbitSystem

PAGE_SIZE = 500
"""The most that RabbitMQ allows."""
MAX_QUEUES = 5000

# The totals are asked for by name in case the server's metrics collector is off.
_ALWAYS = {"columns": ",".join(COLUMNS), "enable_queue_totals": "true"}
_LOGIN = Header(name="Authorization", secret_key_ref=KeyRef(name="url", key="login"))
"""Stands for the login, which may be a part of the URL's Secret, and must not be held in a model."""


class ManagementSource(PolledSource[RabbitQuery]):
    def __init__(self, endpoint: Endpoint, address: Address) -> None:
        super().__init__(endpoint)
        system = endpoint.system(RabbitSystem)
        headers: tuple[Header, ...] = ()
        if address.login:
            headers = (_LOGIN,)
            endpoint = replace(endpoint, texts={**endpoint.texts, _LOGIN: basic_authorization(*address.login)})
        http = HttpSystem.model_construct(url=address.base_url, tls=system.tls, oauth=system.oauth, headers=headers)
        self._http = self.own(HttpSystemClient(endpoint, http))
        self._queues = f"/api/queues/{quote(address.vhost, safe='')}"

    async def read(self, query: RabbitQuery, timeout: float) -> Result:
        started = time.monotonic()
        try:
            async with asyncio.timeout(timeout):
                if query.queue is None:
                    queues, whole = await self._matching(query, timeout)
                    result = measure(queues, query, started)
                    return (
                        result if whole or isinstance(result, Failure) else replace(result, at_least=True, awake=True)
                    )
                path = f"/{quote(query.queue, safe='')}"
                queue = await self._get(path, {}, timeout)
                if isinstance(query, MeteredRabbitQuery) and (queue.get("messages"), queue.get("consumers")) == (0, 0):
                    queue |= await self._get(path, {"disable_stats": "true"}, timeout)  # a classic queue's own counts
                return measure([queue], query, started)
        except (AttributeError, LookupError, TypeError):
            return Failure("BadResponse", "the answer is not that of RabbitMQ's management API; check the URL")

    async def _matching(self, query: RabbitQuery, timeout: float) -> tuple[list[Any], bool]:
        """The queues, and whether those are all. A part will do where more queues could only raise the value."""
        grows = query.combine != "Average" and query.measure not in ("RateRatio", "DrainTime")
        queues: dict[str, Any] = {}
        counts = set()
        asked = {"name": query.queue_pattern or "", "use_regex": "true", "sort": "name", "page_size": str(PAGE_SIZE)}
        for number in range(1, MAX_QUEUES // PAGE_SIZE + 1):
            page = await self._get("", asked | {"page": str(number)}, timeout)
            if page["filtered_count"] > MAX_QUEUES and not grows:
                raise TransientError("TooManySeries", f"queuePattern matches over {MAX_QUEUES} queues, the limit")
            counts.add(page["filtered_count"])
            queues |= {queue["name"]: queue for queue in page["items"]}
            if number >= page["page_count"]:
                break
        else:
            return list(queues.values()), False
        if counts != {len(queues)}:
            raise TransientError("PartialResponse", "queues came or went between the pages of the answer")
        return list(queues.values()), True

    async def _get(self, path: str, asked: dict[str, str], timeout: float) -> Any:
        reply = await self._http.request("GET", f"{self._queues}{path}?{urlencode(_ALWAYS | asked)}", timeout=timeout)
        if reply.status == 401:
            message = "authentication failed (HTTP 401); check the credentials, and the user's tag and vhosts"
            raise TransientError("AuthenticationFailed", message)
        if reply.status == 404 and path:
            raise TransientError("QueueNotFound", "there is no such queue (HTTP 404); check its name and the vhost")
        if reply.status == 404:
            raise TransientError("NotFound", "there is no such vhost (HTTP 404); check it and the URL's path")
        if reply.status == 400 and not path:
            raise TransientError("QueryFailed", "RabbitMQ refuses the query (HTTP 400); check queuePattern")
        reply.raise_for_status()
        return await decode(len(reply.body), reply.json)
