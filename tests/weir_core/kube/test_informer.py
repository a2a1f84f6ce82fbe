"""The cache, on the real API server."""

import asyncio

import pytest

from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.informer import Informer
from weir_core.kube.kinds import Key

pytestmark = pytest.mark.servers("sandbox")


class Watched:
    """The names of a namespace's labelled ConfigMaps. Hearing of the one named `broken` raises."""

    def __init__(self, kube, namespace):
        self.kube, self.namespace, self.heard = kube, namespace, asyncio.Queue()
        scope = {"namespaces": [namespace], "params": {"labelSelector": "shard=a"}}
        self.informer = Informer(kube, kinds.CONFIG_MAP, lambda found: found.get("data", {}), self.changed, **scope)

    def changed(self, key, old, new):
        if key.name == "broken":
            raise ZeroDivisionError
        self.heard.put_nowait(key.name)

    async def create(self, name):
        document = kinds.CONFIG_MAP.document(Key(self.namespace, name), labels={"shard": "a"})
        await self.kube.create(kinds.CONFIG_MAP.path(self.namespace), document)

    async def hears_of(self, name):
        async with asyncio.timeout(20):
            while await self.heard.get() != name:
                pass


@pytest.fixture
async def watched(sandbox, namespace):
    kube = await Kube.connect(sandbox.control_plane.kubeconfig, agent="test")
    watched = Watched(kube, namespace)
    task = asyncio.create_task(watched.informer.run())
    await watched.informer.synced.wait()
    yield watched
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    await kube.close()


async def test_a_write_to_an_object_that_has_lost_its_label_does_not_bring_it_back(watched):
    path = kinds.CONFIG_MAP.path(watched.namespace, "moved")
    await watched.create("moved")
    await watched.kube.patch(path, {"metadata": {"labels": {"shard": "b"}}})

    watched.informer.remember(await watched.kube.patch(path, {"data": {"written": "late"}}))

    await watched.create("last")
    await watched.hears_of("last")
    assert [key.name for key in watched.informer.items] == ["last"]


async def test_an_exception_over_one_object_does_not_end_the_watch(watched):
    await watched.create("broken")
    await watched.create("sound")

    await watched.hears_of("sound")

    assert {key.name for key in watched.informer.items} == {"broken", "sound"}
