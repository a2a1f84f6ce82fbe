"""A Connection's AWS login, for every system that has one, and signed calls through the guarded HTTP client.

A role is assumed here, since botocore's own client would skip the address check.
"""

import os
import re
import ssl
from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.aws import Keys, OwnKeys, Signer
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.renewal import Renewed
from weir_core.resources.access import Aws

Failures = Mapping[str, tuple[str, str]]
"""By AWS's error code, a reason and a message with a place for the code."""

_ROLE_LIFETIME = 3600
_STS_TIMEOUT = 4.0
"""Less than any read's, so that a silent STS is named as the cause."""
_SMALL_REPLY = 64 << 10
_CODE = re.compile(rb'(?:"__type"\s*:\s*"(?:[\w.]*[#.])?|<Code>(?:[\w.]*\.)?)(\w+?)(?:Exception)?["<]')
_BAD_KEYS = ("AuthenticationFailed", "authentication failed: AWS refuses the keys ({}); check them, and the clock")
_THROTTLED = ("Throttled", "AWS throttles the requests ({}); raise refreshInterval")
_REFUSED = ("QueryFailed", "AWS refuses the query ({}); check its fields")
FAILURES: Failures = {
    "AccessDenied": ("AccessDenied", "AWS denies access ({}); check the login's IAM policy"),
    **dict.fromkeys(("Throttling", "RequestThrottled", "LimitExceeded"), _THROTTLED),
    **dict.fromkeys(("Validation", "ValidationError", "InvalidParameterValue", "InvalidAddress"), _REFUSED),
    **dict.fromkeys(("AuthFailure", "ExpiredToken", "InvalidClientTokenId", "UnrecognizedClient"), _BAD_KEYS),
    **dict.fromkeys(("IncompleteSignature", "InvalidSignature", "RequestExpired", "SignatureDoesNotMatch"), _BAD_KEYS),
}


def raise_for_error(reply: Reply, failures: Failures) -> None:
    """Of a reply, only an error code that is among `failures` is passed on."""
    if reply.status >= 400 and (found := _CODE.search(reply.body[:4096])) and (code := found[1].decode()) in failures:
        reason, message = failures[code]
        raise TransientError(reason, message.format(code))
    reply.raise_for_status()


def request_url(url: str | None) -> str:
    """As it is signed and sent, or empty for the region's public endpoint. Raises WaitingError."""
    if not url:
        return ""
    url = encode_url(url)
    return url if urlsplit(url).path else f"{url}/"


def own_sts_url() -> str | None:
    """The STS that this process was given, for the systems whose Connection cannot name one."""
    return os.environ.get("AWS_ENDPOINT_URL_STS") or os.environ.get("AWS_ENDPOINT_URL")


class AwsKeys:
    """Given keys or the pod's own, and optionally a role assumed with them."""

    def __init__(
        self, endpoint: Endpoint, aws: Aws, sts_url: str | None, sts_tls: ssl.SSLContext | None = None
    ) -> None:
        """Does no I/O. Raises WaitingError."""
        self._aws, self._policy, self._sts_tls = aws, endpoint.policy, sts_tls
        self._own = OwnKeys(endpoint, aws)
        self._role: Renewed[Keys] | None = None
        if aws.role_arn:
            self._signer, self._sts_url = Signer(aws.region), request_url(sts_url)
            self._role = Renewed(self._assume_role)

    async def get(self) -> Keys:
        """Raises TransientError."""
        return await (self._role or self._own).get()

    def refused(self) -> None:
        if self._role:
            self._role.refused()

    async def _assume_role(self) -> tuple[Keys, float]:
        try:
            reply = await self._ask_sts()
            raise_for_error(reply, FAILURES)
            return _keys_in(reply.body), _ROLE_LIFETIME
        except TransientError as error:
            message = f"roleArn could not be assumed: {error.message}"
            if error.reason in ("AccessDenied", "QueryFailed"):
                raise TransientError("AuthenticationFailed", f"authentication failed: {message}") from None
            raise TransientError(error.reason, message) from None

    async def _ask_sts(self) -> Reply:
        form = {
            "Action": "AssumeRole",
            "Version": "2011-06-15",
            "RoleArn": self._aws.role_arn,
            "RoleSessionName": "weir",
            "DurationSeconds": _ROLE_LIFETIME,
            "ExternalId": self._aws.external_id,
        }
        body = urlencode({name: value for name, value in form.items() if value}).encode()
        url = self._sts_url or await self._signer.public_url("sts")
        headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
        headers = await self._signer.sign(await self._own.get(), "sts", "POST", url, headers, body)
        http = HttpClient(self._policy, self._sts_tls)  # not kept, since the next call is most of an hour away
        try:
            return await http.request("POST", url, timeout=_STS_TIMEOUT, headers=headers, body=body)
        finally:
            await http.close()

    async def close(self) -> None:
        if self._role:
            await self._role.close()
        await self._own.close()


def _keys_in(body: bytes) -> Keys:
    from xml.etree import ElementTree  # which most adapters never need

    names = {"key": "AccessKeyId", "secret": "SecretAccessKey", "token": "SessionToken"}
    try:
        root = ElementTree.fromstring(body[:_SMALL_REPLY])
    except (ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.Element("nothing")
    keys = {name: root.findtext(f".//{{*}}Credentials/{{*}}{tag}", "").strip() for name, tag in names.items()}
    if not all(keys.values()):
        raise TransientError("BadResponse", "the answer is not that of STS; check its URL")
    return keys


class SigV4:
    """Signs for one service, with a Connection's keys."""

    def __init__(self, endpoint: Endpoint, aws: Aws, service: str) -> None:
        """Does no I/O. Raises WaitingError."""
        self._keys = AwsKeys(endpoint, aws, own_sts_url())
        self._signer = Signer(aws.region)
        self._service = service

    async def sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> dict[str, str]:
        """Return `headers` with the signature. `url` must be sent exactly as given. Raises TransientError."""
        return await self._signer.sign(await self._keys.get(), self._service, method, url, headers, body)

    def refused(self) -> None:
        """AWS refuses keys with 403, and they are renewed by their age."""

    async def close(self) -> None:
        await self._keys.close()
