"""The sessions of TDS and AMQP, given a server's bytes with seeded damage."""

import asyncio
import random
import sqlite3
import struct
from collections import Counter
from contextlib import closing
from unittest.mock import Mock

import pytest

from metrics_adapter.sources.azure_event_hubs import management
from metrics_adapter.sources.azure_event_hubs.encoding import Described, encode
from metrics_adapter.sources.databases.login import Login
from metrics_adapter.sources.mssql import client
from metrics_adapter.sources.mssql.packets import Packets
from metrics_adapter.sources.rest import WRONG_SHAPE
from tests.metrics_adapter.sources import mssql_case as tds
from weir_core.errors import TransientError

TRIALS = 1000


def damaged(whole, likely):
    chance = random.Random(1)
    for _ in range(TRIALS):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice((chance.randrange(256), chance.choice(likely)))
        yield bytes(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)


def stream(data):
    reader = asyncio.StreamReader()
    reader.feed_data(data)
    reader.feed_eof()
    return reader, Mock(spec=asyncio.StreamWriter)


def tds_replies():
    greeting = struct.pack(">BHHB", 1, 6, 1, 0xFF) + b"\2"
    welcome = tds._token(0xAD, b"\x01\x74\x00\x00\x04" + tds._text("SQL") + b"\x10\0\0\0")
    welcome += tds._token(0xE3, b"\x04" + tds._text("4096") + tds._text("4096")) + tds._done()
    with closing(sqlite3.connect(":memory:")) as database:
        rows = tds._done(tds._MORE) + tds._result(database.execute("SELECT 7, 'a', 2.5"), tds._MORE) + tds._done()
    return b"".join(struct.pack(">BBH4x", 4, 1, len(each) + 8) + each for each in (greeting, welcome, rows))


async def ask_sql_server(data):
    packets = Packets(*stream(data))
    await packets.greet("db", None)
    session = client.Session(packets, Login((("db", 1),), "weir", "x"), "db")
    await session.log_in()
    return await session.ask("SELECT 1", 1)


async def test_a_damaged_tds_reply_is_rows_or_an_error_that_is_explained():
    whole, outcomes = tds_replies(), Counter()
    assert await ask_sql_server(whole) == [(7, "a", 2.5)]
    for data in damaged(whole, (0, 1, 0x23, 0x63, 0x81, 0xAA, 0xD1, 0xD2, 0xE3, 0xF1, 0xFD, 0xFF)):
        try:
            assert len(await ask_sql_server(data)) <= 2
        except TransientError as error:
            outcomes[error.reason] += 1
        except EOFError:
            outcomes["closed"] += 1
    assert outcomes.keys() >= {"BadResponse", "closed"}


def frame(code, fields, payload=b""):
    body = encode(Described(code, fields)) + payload
    return struct.pack(">IBBH", 8 + len(body), 2, 0, 0) + body


def amqp_replies(delivery=0):
    sections = {0x73: [None] * 5 + ["0"], 0x74: {"status-code": 200}, 0x77: {"ids": ["0"]}}
    return b"".join(
        (
            b"AMQP\3\1\0\0" + frame(0x40, []) + frame(0x44, [0]) + b"AMQP\0\1\0\0" + frame(0x11, [0, 0]),
            frame(0x12, ["$node", 0]) + frame(0x12, ["me", *[None] * 8, 0]) + frame(0x13, [0, 9, 0, 9, 0, 0, 9]),
            frame(0x14, [1, delivery], b"".join(encode(Described(*each)) for each in sections.items())),
        )
    )


@pytest.fixture
def ask_event_hubs(monkeypatch):
    async def ask(data):
        session = management.Session(*stream(data))
        await session.start("hubs")
        return await session.ask("$node", [{}])

    monkeypatch.setattr(management, "uuid4", lambda: Mock(hex="me"))
    return ask


async def test_a_damaged_amqp_reply_is_a_body_or_an_error_that_is_explained(ask_event_hubs):
    whole, failures = amqp_replies(), 0
    assert await ask_event_hubs(whole) == [{"ids": ["0"]}]
    for data in damaged(whole, (0, 0x16, 0x17, 0x40, 0x45, 0x53, 0xC0, 0xE0, 0xFF)):
        try:
            assert len(await ask_event_hubs(data)) == 1
        except (TransientError, EOFError, *WRONG_SHAPE):
            failures += 1
    assert failures > TRIALS / 2


async def test_an_amqp_delivery_id_that_is_no_number_is_not_sent_back(ask_event_hubs):
    nested = amqp_replies([None]).replace(encode([None]), encode([None])[:-1] + b"\x45")
    with pytest.raises(WRONG_SHAPE):
        await ask_event_hubs(nested)
