"""A plain Connection's own sockets. Loopback stands for a private network, so it is taken off the deny list."""

import pytest

from metrics_adapter.catalog.queries import WARMING, Queries
from tests.metrics_adapter.sources.harness import answer, latest, until
from weir_core.endpoint import Endpoint
from weir_core.net import addresses
from weir_core.resources.connection import ConnectionSpec

pytestmark = pytest.mark.servers("prometheus")


async def trial(endpoint):
    probes = Queries(addresses.AddressPolicy())
    try:
        probe = probes.acquire(endpoint, probes.driver(endpoint.spec.system).trial_query)
        await until(lambda: latest(probe) is not WARMING)
        return getattr(latest(probe), "reason", "")
    finally:
        await probes.close()


@pytest.mark.parametrize("system", ["http", "grpc", "kafkaConnect"])
async def test_it_reaches_a_private_address_only_behind_its_own_service(serve, monkeypatch, system):
    monkeypatch.setattr(addresses, "_DEFAULTS", ())
    server = await serve(answer(text="{}"))
    where = {"address": server.url.removeprefix("http://")} if system == "grpc" else {"url": server.url}
    spec, services = ConnectionSpec.parse({system: where}), {"127.0.0.1": ["bank"]}

    assert (await trial(Endpoint(spec, namespace="shop", services=services)), server.requests) == ("AddressDenied", [])
    assert await trial(Endpoint(spec, namespace="bank", services=services)) != "AddressDenied"
    assert await trial(Endpoint(spec, shared=True)) != "AddressDenied"
