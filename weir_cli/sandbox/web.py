"""Blocking HTTP for talking to the sandbox's own servers. It never uses a proxy."""

import contextlib
import http.client
import json
import ssl
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from weir_cli.sandbox.pki import KeyPair


@dataclass(frozen=True)
class Response:
    status: int
    text: str
    headers: Mapping[str, str]
    """With names in lower case."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        return json.loads(self.text)


class WebClient:
    """One server, trusted through `ca`. Every failure to get a response is an OSError."""

    def __init__(self, url: str, ca: Path | None = None, token: str | None = None, cert: KeyPair | None = None):
        self.url = url
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._tls = ssl.create_default_context(cafile=ca) if url.startswith("https:") else None
        if self._tls and cert:
            self._tls.load_cert_chain(cert.cert, cert.key)

    def request(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None, timeout: float = 30
    ) -> Response:
        """Send `body` as JSON."""
        with self._open(method, path, body, headers or {}, timeout) as response:
            names = {name.lower(): value for name, value in response.getheaders()}
            return Response(response.status, response.read().decode(errors="replace"), names)

    def get(self, path: str, headers: Mapping[str, str] | None = None, timeout: float = 30) -> Response:
        return self.request("GET", path, None, headers, timeout)

    def healthy(self, path: str) -> bool:
        return self.get(path, timeout=3).ok

    def stream(self, path: str, timeout: float) -> Iterator[Any]:
        """A response of one JSON value a line."""
        with self._open("GET", path, None, {}, timeout) as response:
            if response.status != 200:
                raise ConnectionError(f"GET {path}: status {response.status}")
            yield from map(json.loads, response)

    @contextlib.contextmanager
    def _open(
        self, method: str, path: str, body: Any, headers: Mapping[str, str], timeout: float
    ) -> Iterator[http.client.HTTPResponse]:
        address = urlsplit(self.url).netloc
        connection = (
            http.client.HTTPSConnection(address, timeout=timeout, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(address, timeout=timeout)
        )
        content, content_type = (None, {}) if body is None else (json.dumps(body), {"Content-Type": "application/json"})
        try:
            connection.request(method, path, content, {**self._headers, **content_type, **headers})
            yield connection.getresponse()
        except http.client.HTTPException as error:
            raise ConnectionError(f"{method} {path}: {error!r}") from error
        finally:
            connection.close()
