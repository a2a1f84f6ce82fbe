"""A source other than Kafka and Prometheus, all the way to the HPA."""

import pytest

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.redis_case import LOGIN, Redis, new_key

pytestmark = pytest.mark.servers("sandbox")


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


def test_a_redis_list_wakes_and_scales_a_deployment(team, redis):
    key, admin = new_key(), redis.admin()
    team.secret("login", password=PASSWORD)
    connection = {"redis": {"addresses": [redis.address("main")], **LOGIN}, "refreshInterval": "1s"}
    team.apply("Connection", "redis", connection)
    team.deploy(1)
    signal = {"name": "jobs", "connectionRef": {"name": "redis"}, "redis": {"key": key}, "target": {"averageValue": 10}}
    team.autoscale(signal, minReplicas=0, idle={"after": "2s"})
    team.reaches(0)

    admin.rpush(key, "first")
    team.reaches(1)
    admin.rpush(key, *range(49))
    team.reaches(5)
