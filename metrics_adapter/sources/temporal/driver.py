"""The backlog of a Temporal task queue, and whether its workflows still run."""

import time
from typing import TYPE_CHECKING, Any

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.grpc.link import Link, bearer
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.sources.temporal import TASK_TYPES, TemporalQuery, TemporalSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.temporal.wire import Temporal

_NORMAL_QUEUE = _BY_BUILD = 1
_CURRENT, _RAMPING, _DRAINING = 2, 3, 4


def running_workflows(query: TemporalQuery) -> str:
    """The visibility query for the workflows that this query's workers run."""
    text = f"ExecutionStatus = 'Running' AND TaskQueue = '{query.awake_while_running}'"
    if version := query.deployment:
        return f"{text} AND TemporalWorkerDeploymentVersion = '{version.name}:{version.build_id}'"
    return text if query.build_ids or query.all_active else f"{text} AND TemporalWorkerDeploymentVersion is null"


class TemporalSource(PolledSource[TemporalQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(TemporalSystem)
        self._link: Link[Temporal] = self.own(Link(endpoint, "temporal.wire", "Temporal", system.server_name))
        self._namespace = system.namespace
        self._headers = {"temporal-namespace": system.namespace} | bearer(endpoint.optional_text(system.api_key))

    async def _ask(self, method: str, timeout: float, **fields: object) -> Any:
        async with self._link.channel() as temporal:
            request = temporal.messages[f"{method}Request"](namespace=self._namespace, **fields)
            return await temporal.call(method, request, timeout, self._headers)

    async def _queues(self, query: TemporalQuery, timeout: float) -> tuple[list[Any], int]:
        """The parts of the backlog, each with `stats`, and the status of the version that they are of."""
        types = [number for number, name in enumerate(TASK_TYPES, 1) if name in query.types]
        if query.deployment:
            version = dict(query.deployment)
            found = await self._ask("DescribeWorkerDeploymentVersion", timeout, version=version, report_stats=True)
            if not (queues := [each for each in found.queues if each.name == query.task_queue]):
                raise TransientError("NotFound", "no worker of this version has polled such a task queue")
            return [each for each in queues if each.type in types], found.info.status
        asked = {"task_queue": {"name": query.task_queue, "kind": _NORMAL_QUEUE}, "report_stats": True}
        if query.build_ids or query.all_active:
            builds = {"build_ids": query.build_ids, "all_active": query.all_active}
            found = await self._ask(
                "DescribeTaskQueue", timeout, api_mode=_BY_BUILD, versions=builds, types=types, **asked
            )
            return [kind.value for build in found.builds for kind in build.value.types], _CURRENT
        return [await self._ask("DescribeTaskQueue", timeout, type=each, **asked) for each in types], _CURRENT

    async def read(self, query: TemporalQuery, timeout: float) -> Result:
        started = time.monotonic()
        queues, status = await self._queues(query, timeout)
        if queues and not any(each.HasField("stats") for each in queues):
            return Failure("Unsupported", "this server tells no backlog for such a query; upgrade Temporal")
        awake = bool(query.awake_while_running) and status == _DRAINING
        if query.awake_while_running and status in (_CURRENT, _RAMPING):
            awake = (await self._ask("CountWorkflowExecutions", timeout, query=running_workflows(query))).count > 0
        return Sample(float(sum(each.stats.backlog for each in queues)), started, awake=awake, hides_in_flight=True)


class TemporalDriver(Driver[TemporalQuery]):
    trial_query = TemporalQuery(task_queue="weir-doctor", types=("Workflow",))

    def open(self, endpoint: Endpoint) -> TemporalSource:
        return TemporalSource(endpoint)
