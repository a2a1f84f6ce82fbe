from fractions import Fraction
from types import SimpleNamespace

import pytest

from metrics_adapter.catalog import sized_signals
from metrics_adapter.catalog.sized_signals import Shared, SizedSignal
from metrics_adapter.sizing.goal import Sizing
from metrics_adapter.sizing.shared_group import own_count, whole_count
from metrics_adapter.sources.base import Sample
from tests.metrics_adapter.readings.test_sized_verdicts import DELAY, Sizes
from tests.metrics_adapter.readings.test_verdicts import Judged, kafka, prometheus, sample
from tests.metrics_adapter.sizing.rig import EPOCH, Rig
from weir_cli.simulate.hpa import Hpa, Metric
from weir_core.errors import InvalidError
from weir_core.resources.signal import Signal


@pytest.mark.parametrize(
    ("value", "target", "share", "wish"),
    [
        (1200, 100, "2/3", 8),
        (1200, 100, "1/3", 4),
        (1201, 100, "2/3", 9),
        (1.2, 0.1, "2/3", 8),
        (0.1 * 3, 0.1, "1/3", 1),
        (4900, 100, "1/49", 1),
        (25, 1, "7/25", 7),
        (1, 100, "1/3", 1),
        (0, 100, "1/3", 0),
    ],
)
def test_the_wish_is_exactly_its_share_and_the_value_stays_true(value, target, share, wish):
    verdict = Judged([prometheus(averageValue=target) | {"share": share}], {"rps": sample(value)})["rps"]
    assert (verdict.wish, verdict.result.value) == (wish, value)


def test_the_partitions_are_shared_too():
    signals = [kafka() | {"share": "2/3"}, prometheus()]
    verdict = Judged(signals, {"lag": sample(9000, partitions=12), "rps": sample(0)})["lag"]
    assert (verdict.wish, verdict.partition_limit, verdict.served) == (60, 8, 800)


def test_a_forecast_is_shared_and_a_sized_count_is_not_shared_twice():
    shared = {"share": "1/3", "forecast": {}}
    results = {"rps": sample(0), "rps_forecast": sample(1200), "lag": sample(0), "lag_forecast": sample(900)}

    judged = Judged([prometheus() | shared, DELAY | shared], results, sizes={"lag": Sizes(Sizing(2, "", "", {}), 100)})

    assert [judged[name].wish for name in ("rps_forecast", "lag_forecast", "lag")] == [4, 3, 2]


def test_a_formula_is_worked_out_whole_and_needs_one_share():
    def judged(second):
        signals = [prometheus("a") | {"share": "1/3"}, prometheus("b") | {"share": second}]
        formula = {"expression": "a * b", "target": {"averageValue": 1}}
        return Judged(signals, {"a": sample(3), "b": sample(4)}, formula=formula).summary

    assert judged("2/6").wish == 4
    for other in (None, "1/2"):
        with pytest.raises(InvalidError, match=r"spec\.formula: where its signals have a share"):
            judged(other)


@pytest.mark.parametrize("changes", [{"share": "3/2"}, {"share": "0/2"}, {"share": 0.5}, {"target": {"value": 1}}])
def test_a_share_that_means_nothing_is_refused(changes):
    with pytest.raises(InvalidError, match=r"spec\.share"):
        Signal.parse(prometheus() | {"share": "1/2"} | changes)


def test_the_groups_count_is_its_members_or_else_what_the_share_implies():
    assert [whole_count(4, Fraction(1, 3), members, 2) for members in (22, 2, 0, None)] == [11, 4, 12, 12]


def test_a_count_that_stays_moves_no_member_and_a_rise_clears_the_tolerance():
    assert [own_count(wanted, 13, 8, Fraction(2, 3)) for wanted in (6, 13, 18)] == [4, 8, 12]
    assert own_count(63, 57, 20, Fraction(1, 3)) == 23


class Part:
    """A cluster with its own adapter and HPA."""

    def __init__(self, rig, share, replicas):
        self.replicas, self.probe = replicas, SimpleNamespace(listeners=())
        self.hpa = Hpa(1, int(rig.partitions * share), {"scaleDown": {"stabilizationWindowSeconds": 30}})
        self.signal = SizedSignal("lag", rig.goal, "", self.probe, lambda: Shared(self.replicas))
        self.signal.share = share


@pytest.mark.parametrize("given", [100, None])
def test_two_clusters_follow_one_groups_load_under_max_delay(monkeypatch, given):
    rig = Rig(rate=250, replicas=3, partitions=24, given=given, frozen=True, writing=False, tick=5, sweep=5)
    clock = SimpleNamespace(time=lambda: EPOCH + rig.now, monotonic=lambda: 0.0)
    monkeypatch.setattr(sized_signals, "time", clock)
    parts = [Part(rig, Fraction(2, 3), 2), Part(rig, Fraction(1, 3), 1)]

    def counts(rate, seconds):
        rig.rate, seen = rate, []
        for _ in range(seconds // 5):
            flow = rig.run(5).adapters[0].flow
            for part in parts:
                part.probe.listeners[0](Sample(0, 0.0, partitions=24, flow=flow))
                if rig.now % 15 == 0 and (sizing := part.signal.size()):
                    part.replicas = part.hpa.sync(rig.now, part.replicas, [Metric(sizing.replicas)])
            if (total := sum(part.replicas for part in parts)) != rig.replicas:
                rig.scale(total)
            seen.append(tuple(part.replicas for part in parts))
        assert rig.worst_delay < 60
        return set(seen[-30:])

    assert counts(1000, 750) == {(8, 4)}
    assert counts(500, 600) == {(4, 2)}
