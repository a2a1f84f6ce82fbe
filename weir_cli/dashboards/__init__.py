"""The chart's Grafana dashboards, which `make generate` writes as JSON. No installed command imports them."""

from weir_cli.dashboards.grafana import Json
from weir_cli.dashboards.prometheus import all_autoscalers, health, one_autoscaler
from weir_cli.dashboards.readings import readings


def dashboards() -> list[Json]:
    return [all_autoscalers(), one_autoscaler(), health(), readings()]
