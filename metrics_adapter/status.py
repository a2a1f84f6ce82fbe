"""Refusals, as Kubernetes Status objects. The HPA shows a message in its events only if it comes in one."""

import json

JSON = "application/json"

_REASONS = {
    400: "BadRequest",
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    406: "NotAcceptable",
    429: "TooManyRequests",
    503: "ServiceUnavailable",
}

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False).encode


class StatusError(Exception):
    """Never sent with Retry-After, on which client-go would retry ten times while it holds an HPA worker."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def body(self) -> bytes:
        status = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "message": str(self)}
        return encode(status | {"reason": _REASONS.get(self.code, "InternalError"), "code": self.code}).encode()
