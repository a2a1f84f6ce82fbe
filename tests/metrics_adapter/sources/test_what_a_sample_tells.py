"""What the adapter makes of work in flight, and of a count that was cut short."""

import pytest

from tests.metrics_adapter.readings.test_verdicts import Judged, prometheus, sample

QUEUE = {"name": "q", "connectionRef": {"name": "r"}, "rabbitmq": {"queue": "mail"}, "target": {"averageValue": 100}}
BY_AMQP = sample(0, in_flight=None, hides_in_flight=True)
FORMULA = {"expression": "q * 2", "target": {"averageValue": 100}}


@pytest.mark.parametrize(("activation", "awake"), [(0, True), (4, True), (5, False)])
def test_work_in_flight_counts_towards_the_activation_but_is_not_served(activation, awake):
    judged = Judged([QUEUE | {"activation": activation}], {"q": sample(2, in_flight=3, hides_in_flight=True)})
    assert (judged.summary.awake, judged["q"].served) == (awake, 2)


def test_work_in_flight_keeps_a_formula_awake():
    results = {"q": sample(0, in_flight=1, hides_in_flight=True)}
    assert Judged([QUEUE | {"target": None}], results, formula=FORMULA).summary.awake


@pytest.mark.parametrize(
    ("count", "settings", "refused"),
    [
        (1, {"minReplicas": 0}, True),
        (3, {"minReplicas": 2, "idle": {"replicas": 1}}, True),
        (0, {"minReplicas": 0}, False),
        (1, {"minReplicas": 1}, False),
    ],
)
def test_idling_is_refused_where_work_in_flight_is_not_shown(count, settings, refused):
    summary = Judged([QUEUE], {"q": BY_AMQP}, count=count, **settings).summary
    assert (summary.awake, summary.reason, summary.wish) == (refused, "", 0)
    assert list(summary.stop[:1]) == ["InFlightUnknown"] * refused


@pytest.mark.parametrize(("count", "wish"), [(0, 10), (3, 10), (30, 30)])
def test_a_lower_bound_raises_a_count_and_never_lowers_one(count, wish):
    results = {"q": sample(1000, at_least=True)}
    assert Judged([QUEUE], results, count=count).summary.wish == wish
    halved = FORMULA | {"target": {"averageValue": 200}}
    assert Judged([QUEUE | {"target": None}], results, count=count, formula=halved).summary.wish == wish


def test_a_lower_bound_under_a_target_of_value_holds_the_count():
    assert Judged([prometheus(value=2000)], {"rps": sample(1000, at_least=True)}, count=8).summary.wish == 8
