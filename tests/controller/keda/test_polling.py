"""What the controller polls for KEDA's objects. The API server is played, for answers that a real one seldom gives."""

import asyncio
import time

from controller.keda import references
from controller.keda.operator import LEASE_NAME, Operator
from weir_core.duration import format_time
from weir_core.keda.inventory import Wanted
from weir_core.kube.kinds import Key

ROLLOUT, SECRET = Wanted("argoproj.io/v1alpha1", "Rollout", "a", "app"), Wanted("v1", "Secret", "b", "login")
KINDS = [{"kind": "Rollout", "name": "rollouts", "namespaced": True}, {"kind": "Scale", "name": "rollouts/scale"}]


class Api:
    def __init__(self):
        self.objects, self.leases = {"v1alpha1": {"resources": KINDS}}, {}

    async def find(self, path):
        return self.objects.get(path.rpartition("/")[2])

    async def list(self, _path, _params):
        for namespace, renewed in self.leases.items():
            spec = {"holderIdentity": "keda", "renewTime": renewed}
            yield {"metadata": {"namespace": namespace, "name": LEASE_NAME}, "spec": spec}


async def test_a_target_of_an_odd_shape_stops_nobodys_secret_from_being_followed(monkeypatch):
    monkeypatch.setattr(references, "_INTERVAL", 0)
    api, changed = Api(), asyncio.Queue()
    followed = references.References(api, lambda _: None, changed.put_nowait)
    for wanted in (ROLLOUT, SECRET):
        await followed.fetch(Key(wanted.namespace, "user"), {wanted}, {wanted})
    api.objects |= {"app": {"spec": {"template": "none"}}, "login": {"data": {}}}

    async with asyncio.TaskGroup() as group:
        polling = group.create_task(followed.run())
        assert await changed.get() == Key("b", "user")
        polling.cancel()


async def test_a_keda_that_has_only_just_taken_its_lease_is_not_gone():
    api = Api()
    api.leases["tenant"] = "0000-01-01T00:00:00.000000Z"
    operator = Operator(api, "keda", lambda: None)
    polling = asyncio.create_task(operator.run())
    await asyncio.sleep(0)
    assert await operator.is_gone()

    api.leases["keda"] = format_time(time.time())

    assert not await operator.is_gone()
    polling.cancel()
