"""The webhook's HTTP side. kube-apiserver takes any answer but a review as the webhook's failure, and allows."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable

from controller.admission.verdict import Verdict
from weir_core.kube.kinds import Document
from weir_core.serving import Receive, Scope, Send, respond
from weir_core.telemetry import Counter

MAX_BODY_BYTES = 4 << 20
"""An update holds the object twice, and etcd takes 1.5 MiB."""
_MAX_BUFFERED_BYTES = 4 * MAX_BODY_BYTES
_READ_SECONDS = 5.0
_FAILED = "Weir's webhook failed and checked nothing; see the controller's log"

_ADMISSIONS = Counter("weir_controller_admissions", "Admission reviews, by how they ended.", ["webhook", "result"])

log = logging.getLogger(__name__)


class _UnreadError(Exception):
    def __init__(self, status: int, cause: str) -> None:
        self.status, self.cause = status, cause


class Route:
    """Each has a budget of its own for bodies, so that a flood of one leaves the other working."""

    def __init__(self, name: str, review: Callable[[Document], Awaitable[Verdict]]) -> None:
        self._name = name
        self._review = review
        self._buffered = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = bytearray()
        try:
            await self._read(scope, receive, body)
            request = _request_in(body)
            review = (await self._verdict(request)).review(request["uid"])
        except _UnreadError as error:
            _ADMISSIONS.labels(self._name, "unread").inc()
            await respond(send, error.status, "text/plain", f"{error.cause}\n".encode())
            return
        finally:
            self._buffered -= len(body)
        await respond(send, 200, "application/json", json.dumps(review).encode())

    async def _read(self, scope: Scope, receive: Receive, body: bytearray) -> None:
        if scope["method"] != "POST":
            raise _UnreadError(405, "send an AdmissionReview by POST")
        announced, more = int(dict(scope["headers"]).get(b"content-length", 0)), True
        try:
            async with asyncio.timeout(_READ_SECONDS):
                while more and max(announced, len(body)) <= MAX_BODY_BYTES:
                    message = await receive()
                    chunk, more = message.get("body", b""), message.get("more_body", False)
                    body += chunk
                    self._buffered += len(chunk)
                    if self._buffered > _MAX_BUFFERED_BYTES:
                        raise _UnreadError(503, "too many reviews are under way")
        except TimeoutError:
            raise _UnreadError(408, "the body did not come in time") from None
        if max(announced, len(body)) > MAX_BODY_BYTES:
            raise _UnreadError(413, f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB")

    async def _verdict(self, request: Document) -> Verdict:
        try:
            verdict = await self._review(request)
        except Exception as error:  # a fault of Weir's must block nobody; its text may quote the object
            log.error("allowing one of the %s unchecked: its review failed with %s", self._name, type(error).__name__)
            _ADMISSIONS.labels(self._name, "error").inc()
            return Verdict(warnings=(_FAILED,))
        _ADMISSIONS.labels(self._name, verdict.result).inc()
        return verdict


def _request_in(body: bytearray) -> Document:
    try:
        request: Document = json.loads(body)["request"]
        if isinstance(request["uid"], str):
            return request
    except (LookupError, RecursionError, TypeError, ValueError):
        pass
    raise _UnreadError(400, "the body is not an AdmissionReview with request.uid")
