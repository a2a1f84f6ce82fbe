"""Stand-ins for what the sandbox has no real one of, and for faults that the real Connect cannot be made to show."""

import contextlib
import json
import ssl
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.cluster import WebClient
from tests.support.waiting import eventually

ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def _ignore_hangups(*_):
    if not isinstance(sys.exception(), OSError):
        traceback.print_exc()


@contextlib.contextmanager
def serving(answer, pair=None, with_headers=False):
    """Yields the port of a loopback server. `answer(method, path, body)` gives a status and a JSON value or bytes.

    With `pair` it serves TLS. With `with_headers`, those are a fourth argument of `answer`.
    """

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = (self.command, self.path, json.loads(content) if content else None)
            status, document = answer(*request, *[self.headers] * with_headers)
            body = (
                document if isinstance(document, bytes) else b"" if document is None else json.dumps(document).encode()
            )
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_PUT = do_PATCH = do_POST = do_DELETE = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = _ignore_hangups
        if pair:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pair.cert, pair.key)
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class ConnectGateway:
    """Passes requests on to the real Connect and records them. `intercept` may answer one in its place."""

    def __init__(self, url):
        self._web = WebClient(url)
        self.requests = []
        self.intercept = lambda method, path, body: None

    def forward(self, method, path, body):
        response = self._web.request(method, path, body)
        return response.status, response.json() if response.text else None

    def __call__(self, method, path, body):
        self.requests.append((method, path, body))
        return self.intercept(method, path, body) or self.forward(method, path, body)

    @property
    def writes(self):
        return [(method, body) for method, _, body in self.requests if method != "GET"]


def define(cluster, group, version, kind, plural, subresources=None, annotations=None):
    """Install a CRD that stores anything. It is left in place, since tests run side by side."""
    served = {"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": ANYTHING}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    cluster.apply(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}", "annotations": annotations or {}},
            "spec": spec | {"versions": [served | {"subresources": subresources or {}}]},
        }
    )
    eventually(lambda: cluster.knows(kind) and cluster.raw(cluster.path(kind)).ok)


def define_kafka_connector(cluster):
    """Strimzi's shape: a /scale on tasksMax, with no selector."""
    scale = {"specReplicasPath": ".spec.tasksMax", "statusReplicasPath": ".status.tasksMax"}
    define(cluster, "kafka.strimzi.io", "v1", "KafkaConnector", "kafkaconnectors", {"status": {}, "scale": scale})


def report_usage(team, label, **usage):
    """Have metrics.k8s.io give this usage for each pod with `app=label`. A CRD stores and serves it."""
    unapproved = {"api-approved.kubernetes.io": "unapproved, a test fixture"}
    define(team.cluster, "metrics.k8s.io", "v1beta1", "PodMetrics", "pods", annotations=unapproved)
    for pod in team.cluster.items("Pod", team.namespace, f"app={label}"):
        metadata = {"name": pod["metadata"]["name"], "labels": pod["metadata"]["labels"]}
        sample = {
            "timestamp": "2100-01-01T00:00:00Z",
            "window": "15s",
            "containers": [{"name": "main", "usage": usage}],
        }
        manifest = {"apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics", "metadata": metadata}
        team.cluster.apply(manifest | sample, team.namespace)
