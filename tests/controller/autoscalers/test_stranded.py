"""A workload at zero whose Autoscaler can no longer wake it."""

import pytest

from controller.autoscalers.plan.hpa import wake_on_release
from controller.autoscalers.reconciler import AutoscalerReconciler
from controller.runtime.caches import Caches
from controller.runtime.pause import Pause
from controller.runtime.release import Release, Wake
from controller.runtime.summaries import SummaryCache
from controller.settings import ControllerSettings
from tests.controller.autoscalers.world import QUIET, World
from weir_core.kube.kinds import Key

TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}
DAY = {"name": "day", "start": "0 7 * * *", "end": "0 21 * * *", "minReplicas": 2}
OWNER = {"kind": "Autoscaler", "name": "app", "uid": "u", "controller": True}


def document(name, uid, spec, **metadata):
    metadata |= {"namespace": "shop", "name": name, "uid": uid, "resourceVersion": "1", "generation": 1}
    return {"metadata": metadata | {"creationTimestamp": "2026-01-01T00:00:00Z"}, "spec": spec}


class Asleep:
    """An API server with a Deployment at zero, and an HPA for it as an earlier release left it."""

    def __init__(self, spec, others=None, annotations=None):
        self.replicas = 0
        spec = {"scaleTargetRef": TARGET, "maxReplicas": 9, "schedules": [DAY]} | spec
        self.autoscaler = document("app", "u", spec, annotations=annotations)
        settings = ControllerSettings.load({"weir_namespace": "weir"})
        caches = Caches(self, settings)
        caches.autoscalers.remember(self.autoscaler)
        ours = {"scaleTargetRef": TARGET, "minReplicas": 3, "maxReplicas": 9}
        caches.hpas.remember(document("app", "ours", ours, ownerReferences=[OWNER]))
        if others:
            caches.hpas.remember(document("other", "theirs", {"scaleTargetRef": TARGET | {"name": others}}))
        self.reconciler = AutoscalerReconciler(self, caches, SummaryCache(self, ()), settings)

    async def after_a_pass(self):
        await self.reconciler.attempt(Key("shop", "app"))
        return self.autoscaler["status"]["conditions"][0]["reason"], self.replicas

    async def find(self, path):
        if path == "/apis/apps/v1":
            names = ("deployments", "deployments/scale")
            return {"resources": [{"kind": "Deployment", "name": name, "namespaced": True} for name in names]}
        return document("app", "workload", {"replicas": self.replicas})

    async def patch(self, path, patch):
        self.replicas = patch["spec"]["replicas"]
        return await self.find(path)

    async def set_part(self, path, uid, part, value):
        self.autoscaler = self.autoscaler | {part: value}
        return self.autoscaler


@pytest.mark.parametrize(("annotations", "replicas"), [(None, 3), ({"weir.dev/paused": "true"}, 0)])
async def test_a_spec_that_is_now_refused_wakes_to_the_hpas_minimum_unless_paused(annotations, replicas):
    cluster = Asleep({"schedules": [DAY | {"start": "0 0 */31 * 1#2"}]}, annotations=annotations)
    assert await cluster.after_a_pass() == ("InvalidSpec", replicas)


@pytest.mark.parametrize(
    ("spec", "others", "reason"), [({}, "app", "TargetHeld"), ({"hpa": {"name": "other"}}, "else", "HPANameTaken")]
)
async def test_another_hpa_in_the_way_wakes_it_once(spec, others, reason):
    cluster = Asleep(spec, others)
    assert await cluster.after_a_pass() == (reason, 3)
    cluster.replicas = 0
    assert await cluster.after_a_pass() == (reason, 0)


@pytest.mark.parametrize(("pause", "real", "kept"), [(Pause(), 0, True), (Pause(), 5, False), (Pause(0), 0, False)])
def test_a_plain_pause_keeps_the_record_of_a_sleep(pause, real, kept):
    world, wake = World(real, QUIET, minReplicas=0, pause=pause), Wake(target=TARGET, replicas=1)
    before = Release(autoscaler="app", uid="u", wake=wake)
    assert wake_on_release(world.situation, world.plan, real, before) == (wake if kept else None)
