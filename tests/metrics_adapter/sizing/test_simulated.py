import math

import pytest

from controller.autoscalers.plan.behavior import scale_down_window
from metrics_adapter.sources.kafka.lag import Row
from weir_cli.simulate.engine import Settings, floor_hours, run
from weir_cli.simulate.policies import LagThreshold
from weir_cli.simulate.sized import MaxDelay
from weir_core.resources.autoscaler import AutoscalerSpec

DEPLOYMENT = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "orders"}}


def window(*targets, **fields):
    source = {"connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "orders"}}
    signals = [source | {"name": f"s{index}", "target": target} for index, target in enumerate(targets)]
    return scale_down_window(AutoscalerSpec.parse({"maxReplicas": 9, "signals": signals} | (fields or DEPLOYMENT)))


@pytest.mark.parametrize(("delay", "seconds"), [("5s", 30), ("60s", 30), ("4m", 120), ("1h", 300)])
def test_the_scale_down_window_follows_the_delay(delay, seconds):
    assert window({"maxDelay": delay}) == seconds


def test_other_inputs_connectors_and_the_user_keep_their_window():
    sized = {"maxDelay": "60s"}
    assert window(sized, {"averageValue": 100}) == 300
    assert window(sized, connector={"connectionRef": {"name": "connect"}, "name": "sink"}) == 300
    assert window(sized, behavior={"scaleDown": {"stabilizationWindowSeconds": 7}}, **DEPLOYMENT) == 7


@pytest.mark.parametrize("throughput", [0.5, 1000])
def test_it_beats_a_lag_threshold_on_a_wave(throughput):
    settings = Settings(throughput=throughput, partitions=24, max_replicas=24)
    rates = [throughput * (6 - 5 * math.cos(step / 230)) for step in range(1440)]
    policy = MaxDelay(settings)
    sized, threshold = run(rates, settings, policy), run(rates, settings, LagThreshold(20 * throughput))
    assert sized.late_percent == 0
    assert floor_hours(rates, settings) < sized.replica_hours < 0.9 * threshold.replica_hours
    assert sized.rescales < threshold.rescales / 4
    assert policy.learned.measured
    assert policy.replicas_for(5.5 * throughput) == 6


def test_metering_one_partition_for_all_changes_next_to_nothing():
    class EveryPartition(MaxDelay):
        def _sweep(self, seen):
            end, commit = int(seen.arrived * self._offsets), int(seen.committed * self._offsets)
            rows = [Row(index, commit, 0, end, 0, commit, end - commit, None) for index in range(24)]
            assignment = {("simulated", index): str(index % seen.ready) for index in range(24)}
            return self._meter.observe({"simulated": rows}, seen.ready, assignment, seen.now)

    settings = Settings(partitions=24, max_replicas=24)
    rates = [6000 - 5000 * math.cos(step / 40) for step in range(600)]
    one, every = (run(rates, settings, policy(settings)) for policy in (MaxDelay, EveryPartition))
    assert (one.replica_hours, one.late_percent) == (pytest.approx(every.replica_hours, rel=0.02), every.late_percent)
