import pytest

from tests.metrics_adapter.sources.cases import Reader, endpoint
from tests.metrics_adapter.sources.mongodb_case import Mongodb

pytestmark = pytest.mark.servers("versions")


class OldMongodb(Mongodb):
    version = "4.2.11"

    def start(self):
        self.mongod("main", "127.0.0.1")


async def test_a_server_that_is_too_old_is_named():
    reader = Reader()
    with OldMongodb() as server:
        where = endpoint("mongodb", {"host": "127.0.0.1", "port": server.ports["main"], "database": "shop"})
        failure = await reader.read(where, {"collection": "jobs"})
        await reader.probes.close()
    assert (failure.reason, "MongoDB 4.4 or later" in failure.message) == ("Unsupported", True)
