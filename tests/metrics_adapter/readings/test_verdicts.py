import pytest

from metrics_adapter.catalog.binding import SINK_LAG, Bound
from metrics_adapter.catalog.catalog import Entry
from metrics_adapter.catalog.scalers import Plan, Scaler, Standing
from metrics_adapter.readings.readings import plain
from metrics_adapter.readings.summaries import limited, summarize
from metrics_adapter.readings.verdicts import judge
from metrics_adapter.sources.base import Failure, Note, Sample
from weir_core.kube.kinds import AUTOSCALER, Key
from weir_core.resources.autoscaler import AutoscalerSpec

CONNECTOR = {"scaleTargetRef": None, "connector": {"connectionRef": {"name": "connect"}, "name": "archive"}}
CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}
BROKEN, WARMING = Failure("Unreachable", "no broker answers"), Failure("Warming", "no value yet")


def kafka(name="lag", target=100, **query):
    source = {"connectionRef": {"name": "main"}, "kafka": {"consumerGroup": "g"} | query}
    return source | {"name": name, "target": {"averageValue": target}}


def prometheus(name="rps", **target):
    source = {"connectionRef": {"name": "prom"}, "prometheus": {"query": "up"}}
    return source | {"name": name, "target": target or {"averageValue": 100}}


def sample(value, **fields):
    return Sample(value, 0.0, **fields)


class Judged:
    def __init__(self, signals, results, *, count=3, sink=False, bounds=(None,) * 4, sizes=None, **fields):
        defaults = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": 50, "signals": signals}
        spec = AutoscalerSpec.parse(defaults | (CONNECTOR if sink else {}) | fields)
        plan = Plan.of_autoscaler(spec)
        scaler = Scaler(AUTOSCALER, Key("shop", "orders"), "u", 7, "2026-01-01T00:00:00Z", {}, plan)
        entry = Entry(scaler, Standing(count, None, *bounds), Bound(plan, dict.fromkeys(results, WARMING)))
        self.verdicts = judge(plan, results, count, sizes or {}, sink=sink)
        self.summary, self.granted = summarize(entry, self.verdicts), limited(entry, self.verdicts)

    def __getitem__(self, name):
        return self.verdicts[name]


@pytest.mark.parametrize(
    ("value", "target", "wish"),
    [
        (950, 100, 10),
        (1000, 100, 10),
        (1001, 100, 11),
        (0, 100, 0),
        (100_000, 50_000, 2),
        (2.1, 0.3, 7),
        (0.1 * 3, 0.1, 3),
    ],
)
def test_the_wish_is_the_value_over_the_target_rounded_up(value, target, wish):
    verdict = Judged([prometheus(averageValue=target)], {"rps": sample(value)})["rps"]
    assert (verdict.served, verdict.wish) == (value, wish)


def test_a_huge_value_cannot_wrap_the_hpas_wish():
    verdict = Judged([prometheus(averageValue="1m")], {"rps": sample(9e15)})["rps"]
    assert 10**6 < verdict.served / 0.001 < 2**31


@pytest.mark.parametrize(("mode", "served"), [("Auto", 10), ("Preview", 8)])
def test_a_value_target_multiplies_the_count_and_is_translated_only_for_a_proxy(mode, served):
    verdict = Judged([prometheus(value=5)], {"rps": sample(10)}, count=4, mode=mode)["rps"]
    assert (verdict.served, verdict.wish) == (served, 8)


def test_a_translation_does_not_guess_the_count():
    verdict = Judged([prometheus(value=5)], {"rps": sample(10)}, count=None, mode="Preview")["rps"]
    assert (verdict.result.reason, verdict.wish) == ("Warming", None)


@pytest.mark.parametrize(
    ("result", "activation", "awake"),
    [
        (sample(0), 0, False),
        (sample(1), 0, True),
        (sample(10), 10, False),
        (sample(11), 10, True),
        (sample(0, flowing=True), 0, True),
        (sample(0, flowing=True), 10, False),
        (sample(0, awake=True), 10, True),
        (BROKEN, 0, False),
        (Failure("NoTopics", "no commits", awake=True), 10, True),
    ],
)
def test_a_signal_is_awake_above_its_activation_whatever_its_target(result, activation, awake):
    assert Judged([kafka() | {"activation": activation}], {"lag": result}).summary.awake is awake


def test_alone_a_kafka_signal_is_served_true_and_its_partitions_become_the_maximum():
    judged = Judged([kafka(target=10)], {"lag": sample(90, partitions=4)})
    assert (judged["lag"].served, judged["lag"].wish, judged.summary.partition_limit) == (90, 9, 4)
    assert judged.granted == (4, "PartitionLimit")


@pytest.mark.parametrize(
    ("query", "limit"),
    [({"consumersPerReplica": 4}, 3), ({"consumersPerReplica": 20}, 1), ({"allowIdleConsumers": True}, None)],
)
def test_the_limit_counts_replicas_and_can_be_lifted(query, limit):
    judged = Judged([kafka(**query)], {"lag": sample(5000, partitions=10)})
    assert (judged["lag"].served, judged.summary.partition_limit) == (5000, limit)


@pytest.mark.parametrize(("rps", "granted", "capped"), [(100, (4, "PartitionLimit"), "lag"), (2000, (20, None), "")])
def test_beside_another_input_a_kafka_signal_is_capped_for_itself_alone(rps, granted, capped):
    judged = Judged([kafka(target=10), prometheus()], {"lag": sample(90, partitions=4), "rps": sample(rps)})
    assert (judged["lag"].served, judged["lag"].result.value, judged.summary.partition_limit) == (40, 90, None)
    assert (judged.granted, judged.summary.capped) == (granted, capped)


def test_of_two_kafka_signals_the_larger_cap_is_the_maximum_and_the_smaller_caps_itself():
    results = {"a": sample(9000, partitions=4), "b": sample(9000, partitions=30)}
    judged = Judged([kafka("a"), kafka("b")], results)
    assert (judged["a"].served, judged["b"].served, judged.summary.partition_limit) == (400, 9000, 30)
    assert Judged([kafka("a"), kafka("b")], results | {"b": BROKEN}).summary.partition_limit is None


@pytest.mark.parametrize("results", [(BROKEN, WARMING), (WARMING, BROKEN), (sample(500), BROKEN)])
def test_a_summary_names_a_failing_signal_before_a_warming_one(results):
    summary = Judged([prometheus("a"), prometheus("b")], dict(zip("ab", results, strict=True))).summary
    assert (summary.generation, summary.reason) == (7, "Unreachable")
    assert summary.message == f"signal {'ab'[results.index(BROKEN)]}: no broker answers"


def test_an_unknown_signal_has_no_wish():
    judged = Judged([kafka()], {"lag": BROKEN})
    assert (judged.summary.wish, judged.granted) == (None, (None, None))


@pytest.mark.parametrize(("value", "granted"), [(0, (3, "Schedule")), (500, (5, None)), (5000, (8, "MaxReplicas"))])
def test_a_reading_says_which_of_the_controllers_bounds_limits_it(value, granted):
    assert Judged([prometheus()], {"rps": sample(value)}, bounds=(3, 8, "Schedule", "MaxReplicas")).granted == granted


@pytest.mark.parametrize(("value", "shown"), [(0.75, "0.75"), (90.0, "90"), (0.1 + 0.2, "0.3")])
def test_people_get_plain_numbers(value, shown):
    assert repr(plain(value)) == shown


@pytest.mark.parametrize(("left", "wish"), [(0, 0), (60_000, 6)])
def test_a_sink_is_judged_by_the_lag_that_its_last_commit_left(left, wish):
    verdict = Judged([kafka(target=10_000)], {"lag": sample(96_000, after_commit=left)}, sink=True)["lag"]
    assert (verdict.served, verdict.wish, verdict.result.value) == (left, wish, 96_000)


@pytest.mark.parametrize(
    ("notes", "reason"), [((), "Warming"), ((Note("CommitNotAdvancing", "it filters"),), "CommitNotAdvancing")]
)
def test_a_sink_that_has_not_committed_asks_for_no_tasks(notes, reason):
    summary = Judged([kafka()], {"lag": sample(10**6, notes=notes)}, sink=True).summary
    assert (summary.reason, summary.wish) == (reason, None)


@pytest.mark.parametrize(
    ("cpu", "lag", "count", "wish"),
    [
        (100, sample(5000, after_commit=4000), 3, 6),
        (100, sample(5000, after_commit=0), 3, 3),
        (100, BROKEN, 3, None),
        (100, sample(0, after_commit=0), None, None),
        (10, sample(0, after_commit=0), 3, 1),
        (10, BROKEN, 3, 1),
    ],
)
def test_busy_workers_raise_a_sink_only_while_it_has_lag(cpu, lag, count, wish):
    verdict = Judged([], {"metrics_0": sample(cpu), SINK_LAG: lag}, sink=True, count=count, metrics=[CPU])["metrics_0"]
    assert (verdict.wish, isinstance(verdict.result, Failure)) == (wish, wish is None)


def test_a_source_connector_follows_its_workers():
    assert Judged([], {"metrics_0": sample(100)}, metrics=[CPU], **CONNECTOR)["metrics_0"].served == 6


def by_formula(expression, lag, rps, activation=0):
    formula = {"expression": expression, "target": {"averageValue": 10}, "activation": activation}
    return Judged([kafka(), prometheus()], {"lag": lag, "rps": rps}, formula=formula)


def test_a_formula_wishes_and_wakes_in_place_of_its_signals():
    summary = by_formula("lag / 1000 + rps", sample(9000, partitions=1), sample(16), activation=25).summary
    assert (summary.wish, summary.awake, summary.partition_limit) == (3, False, None)


def test_a_signal_that_the_formula_does_not_name_still_counts():
    summary = by_formula("lag", sample(0), sample(700)).summary
    assert (summary.wish, summary.awake) == (7, True)


@pytest.mark.parametrize(
    ("expression", "rps", "reason"),
    [
        ("lag / rps", sample(0), "InvalidValue"),
        ("rps / rps + lag", sample(0), "InvalidValue"),
        ("rps - lag", sample(0), "InvalidValue"),
        ("math.greatest(lag, rps)", BROKEN, "Unreachable"),
    ],
)
def test_a_formula_with_no_sound_value_is_unknown_and_never_zero(expression, rps, reason):
    summary = by_formula(expression, sample(5), rps).summary
    assert (summary.reason, summary.wish) == (reason, None)


def test_a_consumer_that_must_run_wakes_through_a_formula():
    assert by_formula("lag * rps", Failure("NoTopics", "no commits", awake=True), sample(0)).summary.awake
