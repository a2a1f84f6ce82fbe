import pytest

from metrics_adapter.sources.native import NativeQuery, NativeSource, pod_average
from weir_core.errors import WaitingError
from weir_core.resources.native import NativeMetric

UTILIZATION = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}
CPU = {"type": "Resource", "resource": UTILIZATION}
CONTAINER = {"type": "ContainerResource", "containerResource": UTILIZATION | {"container": "app"}}
AVERAGE = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "AverageValue", "averageValue": 1}}}


@pytest.mark.parametrize(
    ("values", "missing", "expected"),
    [([20, 40], 0, 30), ([10], 1, 30), ([200], 1, 100), ([60], 1, 50)],
    ids=["the mean", "the target on the way down", "zero on the way up", "never flips the direction"],
)
def test_a_pod_with_no_value_only_damps_the_change(values, missing, expected):
    known = {f"known-{index}": (value, 1) for index, value in enumerate(values)}
    assert pod_average(known, dict.fromkeys(map(str, range(missing)), 1), 50) == expected


def pod(name, *, ready=True, **requests):
    containers = [
        {"name": part, "resources": {"requests": {"cpu": cpu} if cpu else {}}} for part, cpu in requests.items()
    ]
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(ready)}]}
    return {"metadata": {"name": name}, "spec": {"containers": containers}, "status": status}


def usage(name, **used):
    return {"metadata": {"name": name}, "containers": [{"name": k, "usage": {"cpu": v}} for k, v in used.items()]}


async def measure(metric, pods, usages):
    class Api:
        async def get(self, path, params):
            return {"items": usages if "metrics.k8s.io" in path else pods}

    query = NativeQuery("shop", "app=connect", NativeMetric.parse(metric), "")
    return (await NativeSource(Api(), None).read(query, 1)).value


@pytest.mark.parametrize(("metric", "expected"), [(CPU, 40), (CONTAINER, 45), (AVERAGE, 1)])
async def test_a_resource_is_measured_on_the_ready_pods_as_the_hpa_would(metric, expected):
    pods = [pod("a", app="1", side="500m"), pod("b", app="3", side="500m"), pod("c", ready=False, app="1", side="1")]
    used = [usage("a", app="800m", side="100m"), usage("b", app="1", side="100000000n"), usage("c", app="9", side="9")]
    assert await measure(metric, pods, [*used, usage("deleted", app="9")]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("pods", "used", "reason"),
    [
        ([pod("a", ready=False, app="1")], [usage("a", app="1")], "NoReadyPods"),
        ([pod("a", app="1")], [], "EmptyResult"),
        ([pod("a", app="1", side=None)], [usage("a", app="1", side="1")], "MissingRequest"),
    ],
)
async def test_what_cannot_be_measured_is_unknown_and_never_zero(pods, used, reason):
    with pytest.raises(WaitingError) as caught:
        await measure(CPU, pods, used)
    assert caught.value.reason == reason
