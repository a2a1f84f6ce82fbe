"""The unfinished jobs of an agent pool in Azure Pipelines."""

from collections.abc import Iterable
from typing import Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.rest import LONGEST_PAUSE, RestSource
from weir_core.cache import TTLCache
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.entra import EntraTokens
from weir_core.logins.http_system import base_url
from weir_core.net.http import Reply, retry_after
from weir_core.resources.access import BasicAuth, HttpSystem
from weir_core.resources.values import Value
from weir_core.sources.azure_pipelines import PipelinesQuery, PipelinesSystem

_DEVOPS = "499b84ac-1321-427f-aa17-267ca6975798"
"""Azure DevOps' id in Entra."""
_POOLS = "/_apis/distributedtask/pools"
_NO_POOL = Failure("PoolNotFound", "there is no such agent pool, or the login may not see it; check its name or id")
_NO_ORGANIZATION = Failure("NotFound", "there is no such organization; check the URL")
_MAX_POOLS = 1024
_POOL_LIFETIME = 300.0


def is_counted(job: Any, query: PipelinesQuery) -> bool:
    if query.parent:
        return any(agent["name"] == query.parent for agent in job.get("matchedAgents") or ())
    if not query.demands:
        return True
    needed, offered = (_comparable(each, query.ignore_case) for each in (job.get("demands") or (), query.demands))
    return {"AgentHasAll": needed <= offered, "JobHasAll": needed >= offered, "Exact": needed == offered}[query.match]


def _comparable(demands: Iterable[str], ignore_case: bool) -> set[str]:
    """Azure adds a demand for the agent's version to every job."""
    return {each.casefold() if ignore_case else each for each in demands if not each.startswith("Agent.Version")}


class PipelinesSource(RestSource[PipelinesQuery]):
    api = "Azure DevOps"

    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(PipelinesSystem)
        url = base_url(endpoint, HttpSystem(url=system.url, url_from=system.url_from))
        token = system.personal_access_token
        login = BasicAuth(username=Value(value=""), password=token) if token else None
        tokens = EntraTokens(endpoint, system.entra, _DEVOPS) if system.entra else None
        super().__init__(endpoint, tokens, HttpSystem(url=url, tls=system.tls, basic_auth=login))
        self._pools: TTLCache[str | int | None, int] = TTLCache(_MAX_POOLS, _POOL_LIFETIME)

    def pause_after(self, reply: Reply, now: float) -> float:
        """Azure DevOps asks for one with a good answer too, before it begins to refuse."""
        return retry_after(reply.headers.get("Retry-After", ""), now, LONGEST_PAUSE)

    async def measure(self, query: PipelinesQuery, started: float, timeout: float) -> Result:
        path = f"{_POOLS}/{await self._pool(query, timeout)}/jobrequests"
        jobs = (await self._get(path, {"completedRequestCount": 0}, _NO_POOL, timeout))["value"]
        unfinished = [job for job in jobs if not job.get("result") and is_counted(job, query)]
        running = sum(bool(job.get("receiveTime")) for job in unfinished)
        value = len(unfinished) - running * (not query.in_flight)
        return Sample(value, started, in_flight=running, hides_in_flight=not query.in_flight)

    async def _pool(self, query: PipelinesQuery, timeout: float) -> int:
        """A given id is looked up too, so that a wrong one cannot pass for a pool with no jobs."""
        if (known := self._pools.get(asked := query.pool_name or query.pool_id)) is None:
            if query.pool_name:
                pools = (await self._get(_POOLS, {"poolName": asked}, _NO_ORGANIZATION, timeout))["value"]
            else:
                pools = [await self._get(f"{_POOLS}/{asked}", {}, _NO_POOL, timeout)]
            if len(pools) != 1:
                raise TransientError(_NO_POOL.reason, "several pools have that name" if pools else _NO_POOL.message)
            known = self._pools[asked] = int(pools[0]["id"])
        return known

    async def _get(self, path: str, parameters: dict[str, object], missing: Failure, timeout: float) -> Any:
        # Without the header, a refused login is sent to the page for signing in, which comes as HTTP 203.
        headers = {"X-TFS-FedAuthRedirect": "Suppress"}
        refusals = {203: Failure("AuthenticationFailed", "authentication failed; check the token"), 404: missing}
        return await self.ask(path, timeout, parameters=parameters, headers=headers, refusals=refusals)


class PipelinesDriver(Driver[PipelinesQuery]):
    trial_query = PipelinesQuery(pool_name="weir-doctor")
    harmless_in_trial = (_NO_POOL.reason,)

    def open(self, endpoint: Endpoint) -> PipelinesSource:
        return PipelinesSource(endpoint)
