import pytest

from weir_core.connect import ConnectClient
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.http_system import HttpSystemClient
from weir_core.resources.connection import ConnectionSpec


@pytest.mark.parametrize(("host", "advised"), [("main-connect-api.kafka.svc", True), ("connect.kafka.svc", False)])
async def test_silence_from_strimzis_service_comes_with_the_network_policy(monkeypatch, host, advised):
    async def dropped(*_, **__):
        raise TransientError("Timeout", "the server gave no answer within 5s")

    monkeypatch.setattr(HttpSystemClient, "request", dropped)
    spec = ConnectionSpec.parse({"kafkaConnect": {"url": f"http://{host}:8083"}})
    client = ConnectClient(Endpoint(spec, {}, True))

    with pytest.raises(TransientError) as caught:
        await client.connectors(5)
    await client.close()

    assert (caught.value.reason, "ports: [{port: 8083}]" in caught.value.message) == ("Timeout", advised)
