import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.controller.fleets.planes import FLEET, HUB, HUB_FLAGS, NAME, Fleet, Member
from tests.support.cluster import Cluster
from tests.support.kafka import Kafka, unique
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.sandbox import Sandbox

_WITHOUT = ("connect", "prometheus", "pod-runner")


@pytest.fixture(scope="session")
def planes(tmp_path_factory):
    east = Sandbox(tmp_path_factory.mktemp("east"), SandboxOptions("1s", without=_WITHOUT))
    west = Sandbox(tmp_path_factory.mktemp("west"), SandboxOptions("1s", without=(*_WITHOUT, "kafka")))

    def start(plane):
        plane.up(detach=False)
        if plane is east:
            plane.start(HUB, *HUB_FLAGS, wait=False)
        plane.restart("controller", "--enable-fleets", "false", "--leader-elect", "false")

    with contextlib.ExitStack() as stack:
        stack.callback(east.down)
        stack.callback(west.down)
        with ThreadPoolExecutor() as pool:
            list(pool.map(start, (east, west)))
        yield east, west


@pytest.fixture
def fleet(planes):
    namespace, kafka = unique("fleet"), Kafka(planes[0].kafka)
    fleet = Fleet(*(Member(Cluster(plane), kafka, namespace) for plane in planes))
    yield fleet
    if fleet.get():
        fleet.hub.patch(FLEET, {"metadata": {"labels": None, "finalizers": None}}, NAME)
    for member in (fleet.east, fleet.west):
        member.line.close()
        member.delete("Autoscaler", NAME)
    assert "Traceback" not in planes[0].log(HUB)
    assert " ERROR " not in planes[0].log(HUB)
