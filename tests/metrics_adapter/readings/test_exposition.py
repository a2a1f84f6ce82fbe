"""The series that `weir report` reads, and the administrator's labels."""

from types import SimpleNamespace

import pytest

from metrics_adapter.catalog.rescales import Rescales
from metrics_adapter.catalog.scalers import Standing
from metrics_adapter.readings.exposition import at_max, over_objective
from metrics_adapter.settings import AdapterSettings
from weir_core.duration import format_time
from weir_core.errors import InvalidError
from weir_core.series import series_label


@pytest.mark.parametrize(
    ("count", "floor", "ceiling", "reason", "expected"),
    [
        (5, 1, 5, "MaxReplicas", True),
        (4, 1, 5, "MaxReplicas", False),
        (3, 3, 3, "PartitionLimit", True),
        (3, 1, 3, "Schedule", True),
        (3, 3, 3, "Schedule", False),
        (0, 0, 0, "Idle", False),
        (2, 2, 2, "Paused", False),
        (None, 1, 5, "MaxReplicas", None),
        (5, None, None, None, None),
    ],
)
def test_a_pinned_count_is_not_at_the_maximum(count, floor, ceiling, reason, expected):
    assert at_max(count, Standing(count, None, floor, ceiling, None, reason)) is expected


@pytest.mark.parametrize(
    ("delays", "expected"), [((), None), ((60,), False), ((1, 61), True), ((None, 61), True), ((None, 1), None)]
)
def test_an_unknown_delay_is_not_within_the_objective(delays, expected):
    verdicts = {n: SimpleNamespace(sizing=delay and SimpleNamespace(delay=delay)) for n, delay in enumerate(delays)}
    assert over_objective(dict.fromkeys(verdicts, 60), verdicts) is expected


def test_a_ramp_is_no_reversal_and_reversals_expire():
    counts = [1, 2, 4, 8, 3, 2, 8, 0]
    history = [
        {"time": format_time(600 * n), "from": counts[n - 1], "to": counts[n], "reason": "Signal", "number": 40 + n}
        for n in range(1, len(counts))
    ]
    rescales = Rescales.read(history)
    assert (rescales.total, rescales.time, rescales.reason, rescales.signal) == (47, 4200, "Signal", "")
    assert [rescales.reversals(now) for now in (4200, 6000, 7800)] == [3, 2, 0]
    assert [Rescales.read(each) for each in ([], [{}], [{"time": "noon"}])] == [None] * 3


def test_listed_labels_get_names_that_prometheus_takes():
    keys = AdapterSettings.load({"series_labels": ["job,app.kubernetes.io/part-of", "job", "9"]}).series_labels
    assert list(map(series_label, keys)) == ["label_job", "label_app_kubernetes_io_part_of", "label_9"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [("a.b,a-b", "would both be label_a_b"), ("a b", "not a label key"), (",".join("abcdefghi"), "at most 8")],
)
def test_a_bad_list_of_labels_is_refused(keys, cause):
    with pytest.raises(InvalidError, match=f"--series-labels.*{cause}"):
        AdapterSettings.load({"series_labels": [keys]})
