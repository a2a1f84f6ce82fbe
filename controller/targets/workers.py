"""Whether a Connect cluster's workers have caught up with the tasks wanted of them."""

import json

from controller.runtime.caches import Caches
from controller.runtime.summaries import SummaryCache
from controller.targets.scales import Workloads
from weir_core.connectors import cluster_id
from weir_core.errors import WeirError
from weir_core.kube.kinds import Key

_HPA_TOLERANCE = 1.1
_ADAPTER_DELAY = 0.5
"""By when the adapter's Readings count a change to a proxy."""


class Workers:
    def __init__(self, caches: Caches, summaries: SummaryCache, workloads: Workloads) -> None:
        self._caches = caches
        self._summaries = summaries
        self._workloads = workloads

    async def ready(self, namespace: str, cluster: str, strimzi_cluster: str, ordered: float) -> bool:
        """True at once where no Autoscaler scales the workers: those at a URL, or those of a KafkaConnect."""
        strimzi = Key(namespace, strimzi_cluster)
        keys = [key for key in self._caches.of_workers if self._scales(key, cluster, strimzi)]
        if keys and self._summaries.asked < ordered + _ADAPTER_DELAY:
            return False
        for key in keys:
            autoscaler = self._caches.autoscalers.items.get(key)
            summary = autoscaler and self._summaries.by_uid.get(autoscaler.stored.uid)
            if not autoscaler or not summary or isinstance(spec := autoscaler.stored.parsed, str):
                continue
            ceiling = json.loads(autoscaler.status).get("bounds", {}).get("max", 0)
            try:
                ready = await self._workloads.ready_pods(key.namespace, ref) if (ref := spec.scale_target_ref) else 0
            except WeirError:
                continue
            if ready * _HPA_TOLERANCE < min(summary.wish or 0, ceiling):
                return False
        return True

    def _scales(self, key: Key, cluster: str, strimzi: Key) -> bool:
        autoscaler = self._caches.autoscalers.items[key]
        spec = autoscaler.stored.spec
        paused = json.loads(autoscaler.status).get("bounds", {}).get("maxReason") == "Paused"
        if paused or (spec.proxied and not spec.staged):
            return False
        if (ref := spec.scale_target_ref) and ref.kind == "KafkaConnect" and Key(key.namespace, ref.name) == strimzi:
            return True
        for signal in spec.signals:
            if signal.kafka_connect is not None and signal.connection_ref:
                try:
                    endpoint = self._caches.connections.resolve(key.namespace, signal.connection_ref, "kafka_connect")
                    if cluster_id(endpoint) == cluster:
                        return True
                except WeirError:
                    continue
        return False
