"""One Service for the stand-ins of systems that cannot be run here. Each has a port, and runs in this process."""

import json
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

import grpc

from tests.metrics_adapter.sources.cases import PASSWORD, Case, endpoint
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.servers import Service


class VendorApis(Service):
    def start(self):
        self._started, self._lock = {}, threading.Lock()

    def part(self, kind):
        """The one stand-in of this class, which has `port` and `stop`."""
        with self._lock:
            if kind not in self._started:
                self._started[kind] = kind(self)
            return self._started[kind]

    def __exit__(self, *_):
        for part in self._started.values():
            part.stop()
        super().__exit__()


class VendorCase(Case):
    service = VendorApis
    stand_in = None

    @property
    def api(self):
        return self.server.part(self.stand_in)

    @property
    def port(self):
        return self.api.port


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class HttpApi:
    """A subclass's `answer` gives the status, the body as JSON or text, and perhaps headers."""

    def __init__(self, _service):
        self.data, self.requests, api = {}, [], self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self):
                with suppress(ConnectionError):
                    super().handle()

            def do_GET(self):
                url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
                api.requests.append(
                    request := Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
                )
                status, content, *headers = api.answer(request)
                content = (content if isinstance(content, str) else json.dumps(content)).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def put(self, content):
        """Keep it in `data`, and return its new name."""
        self.data[name := f"n{uuid4().hex}"] = content
        return name

    def answer(self, request):
        raise NotImplementedError

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class GrpcApi(grpc.GenericRpcHandler):
    """Serves `answer(method, bytes, context)` to whoever shows the bearer token."""

    def __init__(self, token, answer, certificate=None):
        self._token, self._answer = token, answer
        self._server = grpc.server(ThreadPoolExecutor(8), [self])
        self.port = self._server.add_insecure_port("127.0.0.1:0")
        if certificate:
            pair = (certificate.key.read_bytes(), certificate.cert.read_bytes())
            self.tls_port = self._server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        self._server.start()

    def service(self, details):
        def call(request, context):
            if dict(details.invocation_metadata).get("authorization") != f"Bearer {self._token}":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, self._token)
            return self._answer(details.method, request, context)

        return grpc.unary_unary_rpc_method_handler(call)

    def stop(self):
        self._server.stop(0).wait()


async def assert_pauses(reader, case, refused, other):
    """Once the server has refused a query for its quota, the Connection sends no other."""
    first = reader.watch(case.endpoint(), refused)
    await until(lambda: outcome(first) == "RateLimited")
    assert await reader.outcome(case.endpoint(), other) == "RateLimited"
    name = next(name for name in case.api.data if name in str(other))
    assert name not in str(case.api.requests)


async def read_imported(reader, case, found, **system):
    """The value of an imported trigger, with the stand-in in place of the address that it names."""
    assert found.code == 0, found.report
    system = found.system | {"url": f"http://127.0.0.1:{case.port}"} | system
    return await reader.outcome(endpoint(case.source, system, defaultdict(lambda: PASSWORD)), found.query)
