import json

from metrics_adapter.sizing.goal import Sizing
from tests.metrics_adapter.readings.test_verdicts import Judged, kafka, sample
from weir_core.summary import Summary

SIGNALS = [kafka("quick") | {"target": {"maxDelay": "30s"}}, kafka("slow") | {"target": {"maxDelay": "10m"}}]


class Sizes:
    def __init__(self, delay):
        self.delay = delay

    def size(self):
        return None if self.delay is None else Sizing(2, "HotPartition", "hot", {}, self.delay)


def summary(quick, slow):
    results = dict.fromkeys(("quick", "slow"), sample(9, partitions=12))
    made = Judged(SIGNALS, results, sizes={"quick": Sizes(quick), "slow": Sizes(slow)}).summary
    return Summary.from_json(json.loads(json.dumps(made.to_json())))


def test_the_signal_that_is_furthest_into_its_objective_speaks_for_all():
    found = summary(35, 400)
    assert (found.delay_signal, found.delay_share, found.delay_limit) == ("quick", 1.25, ["HotPartition", "hot"])


def test_an_unknown_delay_hides_a_good_one_but_not_a_late_one():
    assert (summary(1, None).delay_share, summary(35, None).delay_share) == (None, 1.25)


def test_a_summary_does_not_change_with_each_sample():
    assert summary(0, 3) == summary(6.5, 100)
