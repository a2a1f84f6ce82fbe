"""MSK's limit on new connections, from a stand-in that answers as its brokers are reported to."""

import asyncio
import struct
from types import SimpleNamespace

import pytest

from metrics_adapter.sources.kafka import link, protocol
from metrics_adapter.sources.kafka.link import Dialing, Link
from metrics_adapter.sources.kafka.model import Access
from weir_core.errors import TransientError

SASL_HANDSHAKE, API_VERSIONS, SASL_AUTHENTICATE = 17, 18, 36


@pytest.mark.parametrize(
    ("text", "reason", "logins"),
    [
        (b"[c4c1210b]: Too many connects", "TooManyConnects", 1),
        (b"[c4c1210b]: Access denied", "AuthenticationFailed", 2),
    ],
)
async def test_too_many_connects_is_named_and_backed_off_for_longer(monkeypatch, text, reason, logins):
    answers = {
        API_VERSIONS: struct.pack(">hi6h", 0, 2, SASL_HANDSHAKE, 0, 1, SASL_AUTHENTICATE, 0, 1),
        SASL_HANDSHAKE: struct.pack(">hi", 0, 0),
        SASL_AUTHENTICATE: struct.pack(f">hh{len(text)}siq", 58, len(text), text, 0, 0),
    }
    asked, clock = [], SimpleNamespace(monotonic=lambda: 100.0)

    async def broker(reader, writer):
        for _ in answers:
            request = await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
            asked.append(int.from_bytes(request[:2]))
            answer = request[4:8] + answers[asked[-1]]
            writer.write(len(answer).to_bytes(4) + answer)
        writer.close()

    async def keys():
        return {"key": "AKID", "secret": "secret"}

    monkeypatch.setattr(link, "time", clock)
    async with await asyncio.start_server(broker, "127.0.0.1", 0) as server:
        access = Access((), mechanism="AWS_MSK_IAM", login={"region": "eu-west-1"})
        broker_link, failures = Link(server.sockets[0].getsockname(), Dialing(access, None, None, keys)), []
        for _ in range(2):
            with pytest.raises(TransientError) as caught:
                await broker_link.ask(protocol.topic_metadata([]))
            failures.append(caught.value)
            clock.monotonic = lambda: 101.0

    assert ([failure.reason for failure in failures], asked.count(SASL_AUTHENTICATE)) == ([reason] * 2, logins)
    assert "c4c1210b" not in failures[0].message
