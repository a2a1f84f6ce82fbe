"""Which kind of target an Autoscaler has."""

from controller.runtime.caches import Caches
from controller.runtime.events import Events
from controller.runtime.summaries import SummaryCache
from controller.settings import ControllerSettings
from controller.targets.base import Target
from controller.targets.connector import ConnectorTarget
from controller.targets.preview import PreviewTarget
from controller.targets.proxies import Proxies
from controller.targets.scales import Workloads
from controller.targets.staging.gates import GateReconciler
from controller.targets.staging.marks import MarkReconciler
from controller.targets.staging.target import StagedTarget
from controller.targets.workers import Workers
from controller.targets.workload import WorkloadTarget
from weir_core.kube.client import Kube
from weir_core.kube.discovery import Discovery
from weir_core.resources.autoscaler import AutoscalerSpec


class Targets:
    def __init__(
        self,
        kube: Kube,
        caches: Caches,
        summaries: SummaryCache,
        gates: GateReconciler,
        events: Events,
        settings: ControllerSettings,
    ) -> None:
        discovery, period = Discovery(kube), settings.hpa_sync_period
        self.workloads = Workloads(kube, discovery)
        self.proxies = Proxies(kube, caches)
        workers = Workers(caches, summaries, self.workloads)
        self.connector = ConnectorTarget(kube, caches, discovery, workers, settings.address_policy)
        self._workload = WorkloadTarget(self.proxies, self.workloads, period)
        self.marks = MarkReconciler(kube, settings)
        self._staged = StagedTarget(kube, self.proxies, self.workloads, gates, self.marks, events, period)

    def of(self, spec: AutoscalerSpec) -> Target:
        real = self.connector if spec.connector else self._workload
        if spec.mode == "Preview":
            return PreviewTarget(self.proxies, real)
        return self._staged if spec.staged else real
