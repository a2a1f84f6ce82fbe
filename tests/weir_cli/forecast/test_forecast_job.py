import pytest

from weir_cli.forecast import job
from weir_core.errors import WeirError
from weir_core.forecasts import DATA_KEY, parse
from weir_core.kube.client import ApiError
from weir_core.kube.kinds import AUTOSCALER, Key

KEY = Key("shop", "app")


class Api:
    """Refuses history with each of `faults` in turn, and then has none."""

    def __init__(self, target, *faults):
        signal = {"name": "lag", "connectionRef": {"name": "kafka"}, "kafka": {"consumerGroup": "g"}, "target": target}
        signal["forecast"] = {"history": "100h", "step": "10m"}
        spec = {"scaleTargetRef": {"kind": "Deployment", "name": "app"}, "maxReplicas": 9, "signals": [signal]}
        self.autoscaler = AUTOSCALER.document(KEY, uid="1", generation=1, creationTimestamp="") | {"spec": spec}
        self.faults, self.asked, self.written = list(faults), [], []

    async def find(self, path):
        return self.autoscaler if "autoscalers" in path else [{"metadata": {}}, *self.written][-1]

    async def get(self, path, params, timeout):
        self.asked.append(params)
        if self.faults:
            raise ApiError(self.faults.pop(0), "no")
        return {"points": []}

    async def patch(self, path, patch):
        self.written.append(patch)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(job, "_PAUSES", (0, 0, 0))


@pytest.mark.parametrize(("target", "series"), [({"maxDelay": "60s"}, "arrivalRate"), ({"averageValue": 9}, "value")])
async def test_the_job_asks_for_the_right_past_and_writes_only_news(target, series):
    api = Api(target, 429, 503)
    for _ in range(2):
        await job.run(api, KEY, "lag", 600_123, dry_run=False)

    assert api.asked == [{"signal": "lag", "series": series, "start": "240600", "end": "600000", "step": "600"}] * 4
    assert [parse(each["data"][DATA_KEY]).reason for each in api.written] == ["TooLittleHistory"]


@pytest.mark.parametrize("faults", [[403], [503] * 4])
async def test_history_that_cannot_be_read_leaves_the_last_forecast_alone(faults):
    api = Api({"averageValue": 9}, *faults)
    with pytest.raises(WeirError):
        await job.run(api, KEY, None, 600_000, dry_run=False)
    assert (len(api.asked), api.written) == (len(faults), [])
