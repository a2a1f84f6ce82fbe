"""The tasks that HPAs want and Connect has not been told of yet. Counting them brings workers before tasks."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from metrics_adapter.sources.base import Sample, Series
from weir_core.connectors import connector_id
from weir_core.kube.kinds import Key
from weir_core.proxies import Proxy


class WantedTasks:
    """A proxy counts for its own URL. Any Connect can report any worker, so that ties it only in its own namespace."""

    def __init__(self, proxies: Mapping[Key, Proxy]) -> None:
        self._wanted: dict[Hashable, int] = {}
        for key, proxy in proxies.items():
            status, tasks = proxy.status, proxy.status.tasks
            # Connect shows the old tasks for a moment after a raise. The controller tells that from a shortfall.
            starts_fewer = tasks and (status.replicas or 0) < tasks.configured
            if proxy.owner_uid and status.connector and not starts_fewer:
                self._wanted[proxy.purpose] = self._wanted[key.namespace, status.connector, status.worker] = (
                    proxy.replicas
                )

    def added_to(self, sample: Sample, namespace: str, cluster: str) -> Sample:
        def raised(part: Series) -> Series:
            name, worker = part.labels.get("connector", ""), part.labels.get("worker")
            wanted = self._wanted.get(connector_id(cluster, name)) or self._wanted.get((namespace, name, worker), 0)
            return part._replace(value=max(part.value, wanted))

        series = tuple(map(raised, sample.series))
        return replace(sample, value=sum(part.value for part in series), series=series)
