from metrics_adapter.catalog.queries import RunningQuery
from metrics_adapter.catalog.scalers import Plan
from metrics_adapter.catalog.sized_signals import Shared, follow_sized
from weir_core.resources.autoscaler import AutoscalerSpec


def test_a_sizer_outlasts_an_edit_of_max_replicas_but_not_of_its_delay():
    bindings = {"lag": RunningQuery((), None, 2, 0)}

    def follow(old, max_replicas, delay):
        signal = {"name": "lag", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "orders"}}
        signals = [signal | {"target": {"maxDelay": delay}}]
        spec = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": max_replicas, "signals": signals}
        return follow_sized(Plan.of_autoscaler(AutoscalerSpec.parse(spec)), bindings, old, Shared)

    first = follow({}, 10, "1m")

    assert follow(first, 20, "1m")["lag"] is first["lag"]
    assert follow(first, 10, "2m")["lag"] is not first["lag"]
