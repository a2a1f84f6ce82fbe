"""Stands in front of each broker, and counts requests, connections and bytes by Kafka client id.

Usage: python -m benchmarks.relay COUNTERS_PORT LISTEN_PORT:BROKER_PORT...
Whoever connects to the counters' port is sent them as JSON.
"""

import asyncio
import contextlib
import functools
import json
import socket
import sys
from collections import Counter, defaultdict

import uvloop

_HOST = "127.0.0.1"


def read_counters(port):
    """{client id: Counter} of `bytes`, and of `requests:BROKER`, `api:KEY:BROKER` and `connections:BROKER`."""
    with socket.create_connection((_HOST, port), timeout=10) as connection, connection.makefile() as text:
        return defaultdict(Counter, {client: Counter(counts) for client, counts in json.load(text).items()})


async def _relay(clients, broker, port, reader, writer):
    counts = Counter()  # a connection is nobody's until its first request
    upstream_reader, upstream = await asyncio.open_connection(_HOST, port)

    async def answers():
        with contextlib.suppress(OSError), contextlib.closing(writer):
            while data := await upstream_reader.read(1 << 20):
                counts["bytes"] += len(data)
                writer.write(data)
                await writer.drain()

    answering, named = asyncio.create_task(answers()), False
    with contextlib.suppress(OSError, EOFError), contextlib.closing(upstream):
        while True:
            size = await reader.readexactly(4)
            request = await reader.readexactly(int.from_bytes(size))
            if not named:
                counts, named = clients[request[10 : 10 + int.from_bytes(request[8:10])].decode()], True
                counts[f"connections:{broker}"] += 1
            counts["bytes"] += 4 + len(request)
            counts[f"requests:{broker}"] += 1
            counts[f"api:{int.from_bytes(request[:2])}:{broker}"] += 1
            upstream.write(size + request)
    counts[f"connections:{broker}"] -= 1
    await answering


async def main(counters_port, *pairs):
    clients = defaultdict(Counter)

    def report(_, writer):
        writer.write(json.dumps(clients).encode())
        writer.close()

    servers = []
    for broker, pair in enumerate(pairs, 1):
        front, back = map(int, pair.split(":"))
        servers.append(await asyncio.start_server(functools.partial(_relay, clients, broker, back), _HOST, front))
    await (await asyncio.start_server(report, _HOST, int(counters_port))).serve_forever()


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
