from metrics_adapter.catalog.scalers import Plan
from tests.support.stored import STORED
from weir_core.resources.job_scaler import JobScalerSpec


def test_a_job_scaler_on_pending_redis_entries_also_counts_the_unread_ones():
    query = {"key": "work", "consumerGroup": "jobs", "count": "Pending"}
    signal = {"name": "work", "connectionRef": {"name": "redis"}, "redis": query, "target": {"averageValue": 1}}
    spec = next(each["spec"] for each in STORED if each["kind"] == "JobScaler") | {"signals": [signal]}

    plan = Plan.of_job_scaler(JobScalerSpec.parse(spec))

    assert plan.signals[0].query.count == "Backlog"
