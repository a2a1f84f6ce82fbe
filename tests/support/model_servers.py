"""Stand-ins for model servers, each at the loopback address that the sandbox gave its pod."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from weir_cli.sandbox.kube import ApiError
from weir_cli.sandbox.workloads import LOOPBACK

ANNOTATIONS = {LOOPBACK: "true"}
"""What a pod's template needs."""


def vllm_page(waiting=0, running=0):
    return "".join(
        f'# TYPE vllm:num_requests_{name} gauge\nvllm:num_requests_{name}{{engine="0",model_name="m"}} {value:.1f}\n'
        for name, value in (("waiting", waiting), ("running", running))
    )


class ModelServers:
    """Within its `with` block, answers for every pod of a namespace that has an address.

    `pages` has each pod's text by its name, or an HTTP status, and `default` is for the others.
    """

    def __init__(self, cluster, namespace):
        self.pages, self.default = {}, vllm_page()
        self._cluster, self._namespace = cluster, namespace
        self._servers, self._done = {}, threading.Event()
        self._reserved = socket.create_server(("127.0.0.1", 0))
        self.port = self._reserved.getsockname()[1]
        self._thread = threading.Thread(target=self._follow)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        stops = [threading.Thread(target=server.shutdown) for server in self._servers.values()]
        for stop in stops:
            stop.start()
        for stop, server in zip(stops, self._servers.values(), strict=True):
            stop.join()
            server.server_close()
        self._reserved.close()

    def _follow(self):
        while not self._done.wait(0.3):
            with suppress(OSError, ApiError):  # a list that failed is tried again
                for pod in self._cluster.items("Pod", self._namespace):
                    address = pod["status"].get("podIP", "")
                    if address.startswith("127.") and address not in self._servers:
                        self._serve(pod["metadata"]["name"], address)

    def _serve(self, name, address):
        servers = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                page = servers.pages.get(name, servers.default)
                body = page.encode() if isinstance(page, str) else b""
                with suppress(ConnectionError):
                    self.send_response(200 if isinstance(page, str) else page)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        # An HTTPServer would ask DNS for its address's name.
        server = self._servers[address] = ThreadingTCPServer((address, self.port), Handler)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
