from metrics_adapter.readings.jobs import as_autoscaler
from tests.support.stored import STORED
from weir_core.kube.kinds import Key
from weir_core.resources.job_scaler import JobScalerSpec
from weir_core.resources.stored import Stored


def test_a_job_scaler_on_pending_redis_entries_also_counts_the_unread_ones():
    query = {"key": "work", "consumerGroup": "jobs", "count": "Pending"}
    signal = {"name": "work", "connectionRef": {"name": "redis"}, "redis": query, "target": {"averageValue": 1}}
    spec = next(each["spec"] for each in STORED if each["kind"] == "JobScaler") | {"signals": [signal]}

    read = as_autoscaler(Stored(Key("shop", "jobs"), "uid", 1, "", {}, JobScalerSpec.parse(spec)))

    assert read.spec.signals[0].query.count == "Backlog"
