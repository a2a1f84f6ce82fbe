"""A load generator for any Kubernetes metrics adapter. It asks as kube-apiserver does, and prints JSON.

Without --rate, each connection sends its next request when the last is answered. With --rate, requests fall due on a
fixed schedule and each is timed from when it was due, so a stall counts against every request that it holds up.
"""

import argparse
import asyncio
import gc
import itertools
import json
import math
import re
import ssl
import time
from collections import Counter, deque
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import httptools
import uvloop

HPA_USER = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
HPA_GROUPS = ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]

_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]+)"')
_PATIENCE = 10.0
"""How long the last answers are waited for."""


def percentile(values, share):
    """By nearest rank."""
    return sorted(values)[max(0, math.ceil(share * len(values)) - 1)] if values else None


class Connection(asyncio.Protocol):
    """Has one request in flight at most."""

    def __init__(self, run):
        self._run = run
        self._parser = httptools.HttpResponseParser(self)
        self._body = b""
        self.due = None

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self._parser.feed_data(data)

    def connection_lost(self, error):
        self._run.lost(self)

    def send(self, request, due):
        self.due = due
        self.transport.write(request)

    def on_body(self, body):
        self._body += body

    def on_message_complete(self):
        due, body, self.due, self._body = self.due, self._body, None, b""
        self._run.answered(due, self._parser.get_status_code(), body)
        if self._parser.should_keep_alive():
            self._run.release(self)
        else:
            self.transport.close()


class Run:
    def __init__(self, options):
        self._options = options
        self._url = urlsplit(options.url)
        self._tls = ssl.create_default_context(cafile=options.ca) if self._url.scheme == "https" else None
        if self._tls and options.cert:
            self._tls.load_cert_chain(options.cert, options.key)
        headers = [f"Host: {self._url.netloc}", "Accept: application/json", f"X-Remote-User: {options.user}"]
        headers += [f"X-Remote-Group: {group}" for group in options.group or HPA_GROUPS]
        ending = "\r\n".join([*headers, "", ""])
        self._requests = itertools.cycle([f"GET {path} HTTP/1.1\r\n{ending}".encode() for path in options.path])
        self._idle, self._waiting, self._dialing = deque(), deque(), set()
        self._begins = self._ends = math.inf
        self._open = 0
        self._latencies, self._stamps, self._statuses = [], [], Counter()

    async def measure(self):
        options = self._options
        await asyncio.gather(*(self._connect() for _ in range(options.connections)))
        started, cpu = time.perf_counter(), time.process_time()
        self._begins, self._ends = started + options.warm_up, started + options.warm_up + options.seconds
        if options.rate:
            await self._keep_schedule(started)
        else:
            while self._idle:
                self._offer(time.perf_counter())
            await asyncio.sleep(self._ends - started)
        busy = (time.process_time() - cpu) / (time.perf_counter() - started)
        while self._open and time.perf_counter() < self._ends + _PATIENCE:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return self._summary(busy)

    def answered(self, due, status, body):
        self._open -= 1
        if due >= self._begins:
            self._statuses[status] += 1
            self._latencies.append(time.perf_counter() - due)
            if self._options.rate and (stamp := _TIMESTAMP.search(body)):
                self._stamps.append((time.time(), stamp[1]))

    def release(self, connection):
        self._idle.append(connection)
        if self._waiting:
            self._idle.pop().send(next(self._requests), self._waiting.popleft())
        elif not self._options.rate and self._begins < math.inf and (now := time.perf_counter()) < self._ends:
            self._offer(now)

    def lost(self, connection):
        if connection in self._idle:
            self._idle.remove(connection)
        if connection.due is not None:
            self.answered(connection.due, "dropped", b"")
        if time.perf_counter() < self._ends:
            self._dialing.add(asyncio.create_task(self._connect()))

    async def _connect(self):
        name = (self._options.server_name or self._url.hostname) if self._tls else None
        port = self._url.port or (443 if self._tls else 80)
        _, connection = await asyncio.get_running_loop().create_connection(
            lambda: Connection(self), self._url.hostname, port, ssl=self._tls, server_hostname=name
        )
        self.release(connection)

    def _offer(self, due):
        self._open += 1
        if self._idle:
            self._idle.popleft().send(next(self._requests), due)
        else:
            self._waiting.append(due)

    async def _keep_schedule(self, started):
        for index in range(round((self._ends - started) * self._options.rate)):
            due = started + index / self._options.rate
            if (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            self._offer(min(due, time.perf_counter()))  # timers are rounded to a millisecond, either way

    def _summary(self, busy):
        ages = [seen - datetime.fromisoformat(stamp.decode()).timestamp() for seen, stamp in self._stamps]
        shares = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}
        milliseconds = [round(latency * 1000, 2) for latency in self._latencies]
        return {
            "okPerSecond": round(self._statuses[200] / self._options.seconds, 1),
            "failed": self._statuses.total() - self._statuses[200] + self._open,
            "statuses": {str(status): count for status, count in self._statuses.items()},
            "latencyMs": {name: percentile(milliseconds, share) for name, share in shares.items()},
            "ageSeconds": {name: percentile(ages, share) for name, share in shares.items()} if ages else None,
            "generatorCores": round(busy, 2),
        }


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("url", help="the adapter, as https://HOST:PORT")
    parser.add_argument("--ca", help="the CA of its serving certificate; by default the system's")
    parser.add_argument("--server-name", help="the name in that certificate, if it is not the URL's")
    parser.add_argument("--cert", help="the front proxy's client certificate")
    parser.add_argument("--key", help="its key")
    parser.add_argument("--user", default=HPA_USER, help="by default the HPA controller")
    parser.add_argument("--group", action="append", help="repeatable; by default the HPA controller's")
    parser.add_argument("--path", action="append", default=[], help="repeatable; paths are asked for in turn")
    parser.add_argument("--paths-file", type=Path, help="more paths, one a line")
    parser.add_argument("--connections", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--warm-up", type=float, default=1, help="seconds before those, which are not counted")
    parser.add_argument("--rate", type=float, default=0, help="requests a second; by default as many as are answered")
    options = parser.parse_args()
    if options.connections < 1 or options.seconds <= 0 or options.rate < 0 or options.warm_up < 0:
        parser.error("--connections and --seconds must be above 0, and --rate and --warm-up not below it")
    gc.disable()
    try:
        options.path += options.paths_file.read_text().split() if options.paths_file else []
        if not options.path:
            parser.error("give --path or --paths-file")
        summary = uvloop.run(Run(options).measure())
    except OSError as error:
        parser.exit(1, f"cannot load {options.url}: {error}\n")
    print(json.dumps(summary, indent=2))


if __name__ == "__main__":
    main()
