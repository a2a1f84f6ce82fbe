"""What a sandbox can be asked for. The command line imports this, so it stays light."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class MetricsApi(StrEnum):
    EXTERNAL = "external"
    CUSTOM = "custom"
    NONE = "none"


class Component(StrEnum):
    """What can be left out. `weir` is the chart and both servers; without `kafka` there is no `connect`."""

    WEIR = "weir"
    ADAPTER = "adapter"
    CONTROLLER = "controller"
    CONTROLLER_MANAGER = "kube-controller-manager"
    KAFKA = "kafka"
    CONNECT = "connect"
    PROMETHEUS = "prometheus"
    POD_RUNNER = "pod-runner"


_NEEDS = {"adapter": "weir", "controller": "weir", "connect": "kafka"}


@dataclass(frozen=True)
class SandboxOptions:
    sync_period: str = "2s"
    metrics_api: str = MetricsApi.EXTERNAL
    without: Sequence[str] = ()
    brokers: int = 1
    controller_manager_flags: Sequence[str] = ()
    rules: str | None = None
    """The absolute path of a rules file."""
    keda: bool = False

    def __post_init__(self) -> None:
        MetricsApi(self.metrics_api)
        for name in self.without:
            Component(name)

    def has(self, component: str) -> bool:
        return component not in self.without and _NEEDS.get(component) not in self.without
