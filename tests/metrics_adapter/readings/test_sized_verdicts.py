from dataclasses import dataclass

from metrics_adapter.sizing.goal import Sizing
from metrics_adapter.sources.base import Note
from metrics_adapter.sources.consumers import of_consumers
from metrics_adapter.sources.flow import Flow
from tests.metrics_adapter.readings.test_verdicts import BROKEN, Judged, kafka, prometheus, sample

DELAY = kafka() | {"target": {"maxDelay": "1m"}}


@dataclass
class Sizes:
    sizing: Sizing | None
    throughput: float | None = None

    def size(self):
        return self.sizing

    def replicas_for(self, rate):
        return self.throughput and round(rate / self.throughput)


def test_a_count_is_served_while_the_value_stays_the_lag_and_a_stop_is_the_limit():
    sizes = {"lag": Sizes(Sizing(4, "HotPartition", "partition orders-3 is hot", {}))}

    judged = Judged([DELAY], {"lag": sample(9000, partitions=12)}, sizes=sizes)

    assert (judged["lag"].result.value, judged["lag"].served, judged["lag"].wish) == (9000, 4, 4)
    assert judged.granted == (4, "HotPartition")


def test_a_sizer_without_history_is_warming_but_a_record_still_wakes_the_workload():
    summary = Judged([DELAY], {"lag": sample(1, partitions=12)}, sizes={"lag": Sizes(None)}).summary

    assert (summary.reason, summary.wish, summary.awake) == ("Warming", None, True)


def test_a_forecast_is_a_floor_that_wakes_the_workload_even_while_its_signal_is_unknown():
    judged = Judged([prometheus() | {"forecast": {}}], {"rps": BROKEN, "rps_forecast": sample(750)})

    assert (judged["rps_forecast"].served, judged.summary.wish, judged.summary.awake) == (7.5, 8, True)


def test_no_forecast_is_served_as_nothing_and_is_no_wish():
    judged = Judged([prometheus() | {"forecast": {}}], {"rps": BROKEN, "rps_forecast": sample(0)})

    assert (judged["rps_forecast"].served, judged.summary.wish, judged.summary.awake) == (0, None, False)


def test_a_forecast_rate_becomes_a_count_only_once_the_throughput_is_known():
    results = {"lag": sample(0, partitions=12), "lag_forecast": sample(600)}

    unknown, known = (
        Judged([DELAY | {"forecast": {}}], results, sizes={"lag": Sizes(Sizing(1, "", "", {}), throughput)})
        for throughput in (None, 100)
    )

    assert [note.reason for note in unknown["lag_forecast"].result.notes] == ["ThroughputUnknown"]
    assert (unknown.summary.wish, known.summary.wish, known.summary.partition_limit) == (1, 6, 12)


def test_a_count_that_must_pass_the_partitions_to_clear_the_tolerance_is_not_cut_down():
    results, sizes = {"lag": sample(9000, partitions=30), "rps": sample(0)}, {"lag": Sizes(Sizing(31, "", "", {}))}

    assert Judged([DELAY, prometheus()], results, count=28, sizes=sizes)["lag"].served == 31


def test_a_group_that_has_yet_to_appear_is_a_fault_and_still_gets_replicas_and_loses_none():
    missing = sample(4000, partitions=4, flow=Flow(), notes=(Note("GroupNotFound", "Kafka knows no such group"),))
    assert of_consumers(missing, 2) is missing

    for wanted, served in ((4, 4), (1, 2)):
        judged = Judged([DELAY], {"lag": missing}, count=2, sizes={"lag": Sizes(Sizing(wanted, "", "", {}))})
        assert (judged["lag"].served, judged.summary.reason) == (served, "GroupNotFound")
