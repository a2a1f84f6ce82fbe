"""A bug that one Autoscaler meets. No real server can be made to cause one."""

from controller.autoscalers.reconciler import AutoscalerReconciler
from controller.runtime.caches import Caches
from controller.runtime.summaries import SummaryCache
from controller.settings import ControllerSettings
from weir_core.kube.kinds import Key


class Crashing:
    """An API server with one Autoscaler, whose target cannot be looked up."""

    def __init__(self):
        metadata = {"namespace": "shop", "name": "app", "uid": "u", "resourceVersion": "1", "generation": 1}
        schedule = {"name": "day", "start": "0 7 * * *", "end": "0 21 * * *", "minReplicas": 2}
        spec = {"scaleTargetRef": {"name": "app"}, "maxReplicas": 3, "schedules": [schedule]}
        self.autoscaler = {"metadata": metadata | {"creationTimestamp": "2026-01-01T00:00:00Z"}, "spec": spec}
        self.statuses = []

    async def find(self, path):
        raise ZeroDivisionError

    async def set_part(self, path, uid, part, value):
        self.statuses.append(value)
        return self.autoscaler | {part: value}


async def test_an_exception_of_any_type_shows_in_that_autoscalers_status_and_is_tried_again():
    kube, settings = Crashing(), ControllerSettings.load({"weir_namespace": "weir"})
    caches = Caches(kube, settings)
    caches.autoscalers.remember(kube.autoscaler)

    again_in = await AutoscalerReconciler(kube, caches, SummaryCache(kube, ()), settings).attempt(Key("shop", "app"))

    ready = kube.statuses[0]["conditions"][0]
    assert (ready["type"], ready["status"], ready["reason"], again_in < 5) == ("Ready", "False", "InternalError", True)
