"""Stories that must hold under more than one setting of the servers."""

from tests.support.sinks import sink, speed_up
from tests.support.team import HPA, behavior, own_lag, rest


def two_connectors_scale_independently(team, connect, metric_type):
    (first, _), (second, topic) = sink(team, connect, 5900), sink(team, connect)
    team.autoscale(own_lag(1000), name="first", connector=rest(first), behavior=behavior(4))
    team.autoscale(own_lag(1000), name="second", connector=rest(second), behavior=behavior(4))

    connect.runs(first, 6)
    assert connect.tasks_max(second) == 1
    assert team.get(HPA, "first")["spec"]["metrics"][0]["type"] == metric_type

    team.kafka.produce(topic, 2900)
    connect.runs(second, 3)
    assert connect.tasks_max(first) == 6

    speed_up(connect, first)
    connect.runs(first, 1)
    assert connect.tasks_max(second) == 3
    speed_up(connect, second)
    connect.runs(second, 1)
