import pytest

from tests.chaos.invariants import Witness
from tests.chaos.world import World


@pytest.fixture(scope="session")
def world(sandbox, cluster, kafka):
    with World(sandbox, cluster, kafka).running() as world:
        yield world


@pytest.fixture
def witness(world):
    with Witness(world) as witness:
        yield witness
