"""What the tests of the Java servers share."""

import base64
import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.metrics_adapter.sources.cases import PASSWORD, secret
from weir_cli.sandbox import tools
from weir_cli.sandbox.java import FLAGS

HERE = Path(__file__).parent
LOGIN = {"username": {"value": "weir"}, "password": secret("password")}
BASIC = {"Authorization": "Basic " + base64.b64encode(f"weir:{PASSWORD}".encode()).decode()}
JSON = {"Content-Type": "application/json; charset=utf-8"}
SECRETS = {"username": "weir", "password": PASSWORD}
"""For the Connection of an imported trigger."""


def java(jars, *arguments, heap="256m"):
    return [tools.java_home() / "bin" / "java", *FLAGS, f"-Xmx{heap}", "-cp", f"{jars}/*", *arguments]


def call(port, method, path, body=None, headers=BASIC):
    """The JSON of a successful answer, after any redirect to another local port. Raises OSError."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
        sent = None if body is None else json.dumps(body)
        connection.request(method, path, sent, JSON | headers)
        reply = connection.getresponse()
        text = reply.read()
    if reply.status == 307:
        url = urlsplit(reply.headers["Location"])
        return call(url.port, method, f"{url.path}?{url.query}", body, headers)
    if reply.status >= 300:
        raise OSError(f"{method} {path}: HTTP {reply.status}: {text[:1000]}")
    return json.loads(text or "null")
