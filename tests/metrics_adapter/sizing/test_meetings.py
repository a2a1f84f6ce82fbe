"""Where the sizer meets the rest: bounds, outages, a missing controller, skew and slow pods."""

import math

import pytest

from controller.autoscalers.plan.learning import learned_after
from metrics_adapter.sizing.draft import Draft
from tests.metrics_adapter.sizing.rig import EPOCH, Rig, known
from weir_core.resources.autoscaler import AutoscalerSpec

COARSE = {"tick": 2, "sync": 16, "commit_interval": 6, "pause": 4}
SLOW = {"tick": 5, "sweep": 5, "startup": 300}


def test_too_few_partitions_are_named_until_the_traffic_fits_again():
    rig = Rig(1500, 12, learned=known()).run(250)
    assert (rig.size().replicas, rig.size().limit) == (12, "PartitionLimit")
    rig.rate = 800
    assert rig.run(60).size().limit == ""


def test_a_stuck_record_does_not_leave_a_rise_inside_the_hpas_tolerance():
    rig = Rig(1000, 28, partitions=30, learned=known(), frozen=True).run(40)
    rig.stuck = {5}
    rig.run(60).rate, rig.frozen = 2500, False
    assert rig.run(60).replicas == 30


def test_replicas_beyond_the_partitions_do_not_time_a_start():
    rig = Rig(300, 12, learned=known(startup=120), startup=120, frozen=True).run(40)
    rig.scale(14)
    assert rig.run(40).learned.startup == 120


def test_an_outage_of_the_signal_is_not_taken_for_a_slow_start():
    rig = Rig(300, 4, learned=known(startup=30), frozen=True).run(40)
    rig.scale(6)
    rig.run(6).missed_sweeps = 1
    rig.run(300).missed_sweeps = 0
    assert rig.run(20).learned.startup == 30


def test_a_count_that_no_controller_updates_does_not_make_it_flap():
    class Stale:
        def __init__(self, sizer):
            self.observe = lambda flow, _, *rest: sizer.observe(flow, 4, *rest)
            self.size = lambda _, *rest: sizer.size(4, *rest)

    rig = Rig(330, 4, learned=known(), writing=False).run(60)
    rig.adapters[0].sizer, rig.rate = Stale(rig.adapters[0].sizer), 900
    assert rig.run(600).seen == [4, 12]


def test_more_consumers_in_a_replica_than_the_spec_says_are_still_measured():
    rig = Rig(900, 2, frozen=True)
    rig.per_replica = 3
    rig._assign()
    assert rig.run(200).learned.replica_throughput == pytest.approx(100, rel=0.07)


def test_a_replica_whose_clock_is_behind_still_gets_its_proposal_written():
    entry, draft = known(signal="backlog"), Draft()
    draft.rebase(entry)
    draft.revise(EPOCH - 3, startup=90.0)
    source = {"name": "backlog", "connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "orders"}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "orders"}
    signals = [source | {"target": {"maxDelay": "60s"}}]
    spec = AutoscalerSpec.parse({"scaleTargetRef": target, "maxReplicas": 9, "signals": signals})
    assert learned_after(spec, [entry], [draft.current.to_json()])[0].startup == 90


@pytest.mark.parametrize("reading", ["fair", "serial"])
def test_a_failed_probe_on_skewed_partitions_is_not_repeated(reading):
    extra = {index: 3 * index + 1 for index in range(24)}
    rig = Rig(0, 24, 24, extra=extra, reading=reading, noise=0.1, learned=known(probe_interval=450), **COARSE)
    assert (rig.run(1600).replicas, rig.turns) == (24, 1)


def test_two_busy_partitions_on_one_consumer_are_not_left_as_one_hot_partition():
    rig = Rig(240, 12, 24, extra={0: 75, 1: 60}, **COARSE).run(900)
    assert rig.run(300).worst_delay < 60
    assert not rig.limits


def test_a_busy_partition_with_a_backlog_gets_a_consumer_to_itself():
    extra = {index: 50 / (index + 1) for index in range(24)}
    rig = Rig(300, 12, 24, extra=extra, learned=known(106), **COARSE)
    rig.ends[0] += 12_000
    assert rig.run(200).seen == [12, 24]


def test_a_hot_partition_that_takes_turns_does_not_swing_the_count():
    rig = Rig(600, 4, 16, extra={3: 300}, reading="serial", noise=0.1, **COARSE).run(800)
    assert rig.run(800).seen == [16]


def surging(now):
    return 500 - 400 * math.cos(2 * math.pi * now / 900)


@pytest.mark.parametrize("rate", [surging, lambda now: 700 * (now % 900 < 400)])
def test_slow_pods_are_kept_through_lulls_and_let_go_when_the_surges_end(rate):
    rig = Rig(rate, 12, learned=known(startup=300, commit_interval=5), **SLOW).run(2700)
    assert rig.run(2700).worst_delay < 120
    assert min(rig.seen) >= 6
    rig.rate = 80
    assert rig.run(7500).replicas == 1


def test_a_restarted_adapter_does_not_give_slow_pods_up_in_the_first_lull():
    rig = Rig(surging, 12, learned=known(startup=300, commit_interval=5), **SLOW)
    assert rig.run(900).seen == [12]


def test_slow_pods_follow_traffic_that_only_falls():
    rig = Rig(lambda now: 1000 - now / 4, 12, learned=known(startup=300, commit_interval=5), **SLOW)
    assert rig.run(3400).replicas == 2


def test_slow_pods_are_not_removed_while_records_are_late():
    rig = Rig(300, 12, learned=known(startup=300, commit_interval=5), frozen=True, **SLOW).run(1000)
    rig.paused_until = rig.now + 400
    assert rig.run(420).size().replicas == 12
