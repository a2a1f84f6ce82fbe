"""Signed calls to AWS's JSON APIs, through the guarded HTTP client. Only the Connection says where they go."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit
from xml.etree import ElementTree

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.aws import ROLE_LIFETIME, AwsKeys, Keys, Signer
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.renewal import Renewed
from weir_core.resources.access import URL_PATTERN


class Service(NamedTuple):
    name: str
    """In its host name and in a signature's scope."""
    target: str
    json_version: str


SQS = Service("sqs", "AmazonSQS", "1.0")
KINESIS = Service("kinesis", "Kinesis_20131202", "1.1")
CLOUDWATCH = Service("monitoring", "GraniteServiceVersion20100801", "1.0")

_STS_TIMEOUT = 5.0
_SMALL_REPLY = 64 << 10
_CODE = re.compile(rb'(?:"__type"\s*:\s*"(?:[\w.]*[#.])?|<Code>(?:[\w.]*\.)?)(\w+?)(?:Exception)?["<]')
_BAD_KEYS = ("AuthenticationFailed", "authentication failed: AWS refuses the keys ({}); check them, and the clock")
_NO_QUEUE = ("QueueNotFound", "the queue does not exist, or the login may not see it ({}); check its name and region")
_THROTTLED = ("Throttled", "AWS throttles the requests ({}); raise refreshInterval")
_REFUSED = ("QueryFailed", "AWS refuses the query ({}); check its fields")
_FAILURES = {
    "AccessDenied": ("AccessDenied", "AWS denies access ({}); check the login's IAM policy"),
    "ResourceNotFound": ("StreamNotFound", "the stream does not exist ({}); check its name and region"),
    **dict.fromkeys(("QueueDoesNotExist", "NonExistentQueue"), _NO_QUEUE),
    **dict.fromkeys(("Throttling", "RequestThrottled", "LimitExceeded"), _THROTTLED),
    **dict.fromkeys(("Validation", "ValidationError", "InvalidParameterValue", "InvalidAddress"), _REFUSED),
    **dict.fromkeys(("AuthFailure", "ExpiredToken", "InvalidClientTokenId", "UnrecognizedClient"), _BAD_KEYS),
    **dict.fromkeys(("IncompleteSignature", "InvalidSignature", "RequestExpired", "SignatureDoesNotMatch"), _BAD_KEYS),
}


def raise_for_error(reply: Reply) -> None:
    """Of a reply, only an error code from the table above is passed on."""
    if reply.status >= 400 and (found := _CODE.search(reply.body[:4096])) and (code := found[1].decode()) in _FAILURES:
        reason, message = _FAILURES[code]
        raise TransientError(reason, message.format(code))
    reply.raise_for_status()


def _request_url(url: str | None) -> str:
    if url is None:
        return ""
    if not re.fullmatch(URL_PATTERN, url := url.strip()):
        message = "endpointUrlFrom must hold an http or https URL with no credentials or query"
        raise WaitingError("InvalidConnection", message)
    url = encode_url(url)
    return url if urlsplit(url).path else f"{url}/"


class AwsApi:
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        """Does no I/O. Raises WaitingError."""
        assert endpoint.spec.aws is not None
        self.system = system = endpoint.spec.aws
        self._url = _request_url(system.endpoint_url or endpoint.optional_text(system.endpoint_url_from))
        self._sts_url = _request_url(system.sts_url)
        if system.tls and self._url.startswith("http:"):
            raise WaitingError("InvalidConnection", "tls is set, but endpointUrl is not https; mend one of them")
        self._signer = Signer(system.region)
        # The role is assumed here: botocore's client would skip the address check and obey the adapter's environment.
        self._own = AwsKeys(endpoint, system.model_copy(update={"role_arn": None}))
        self._role = Renewed(self._assume_role) if system.role_arn else None
        self._http = HttpClient(policy, endpoint.tls_context(system.tls))

    async def call(self, service: Service, action: str, request: Mapping[str, Any], timeout: float) -> Any:
        """The decoded reply, with floats for numbers. Raises TransientError."""
        keys = await (self._role or self._own).get()
        headers = {
            "Content-Type": f"application/x-amz-json-{service.json_version}",
            "X-Amz-Target": f"{service.target}.{action}",
        }
        try:
            reply = await self._post(keys, service.name, self._url, headers, json.dumps(request), timeout)
        except TransientError as error:
            if self._role and error.reason == "AuthenticationFailed":
                self._role.refused()
            raise
        return reply.json()

    async def _post(
        self, keys: Keys, service: str, url: str, headers: Mapping[str, str], body: str, timeout: float
    ) -> Reply:
        url = url or await self._signer.public_url(service)
        signed = await self._signer.sign(keys, service, "POST", url, headers, body.encode())
        reply = await self._http.request("POST", url, timeout=timeout, headers=signed, body=body.encode())
        raise_for_error(reply)
        return reply

    async def _assume_role(self) -> tuple[Keys, float]:
        form = {
            "Action": "AssumeRole",
            "Version": "2011-06-15",
            "RoleArn": self.system.role_arn,
            "RoleSessionName": "weir",
            "DurationSeconds": ROLE_LIFETIME,
            "ExternalId": self.system.external_id,
        }
        body = urlencode({name: value for name, value in form.items() if value})
        headers = {"Content-Type": "application/x-www-form-urlencoded; charset=utf-8"}
        try:
            reply = await self._post(await self._own.get(), "sts", self._sts_url, headers, body, _STS_TIMEOUT)
            return _keys_in(reply.body), ROLE_LIFETIME
        except TransientError as error:
            reason = "AuthenticationFailed" if error.reason in ("AccessDenied", "QueryFailed") else error.reason
            raise TransientError(reason, f"roleArn could not be assumed: {error.message}") from None

    async def close(self) -> None:
        if self._role:
            await self._role.close()
        await self._own.close()
        await self._http.close()


def _keys_in(body: bytes) -> Keys:
    names = {"key": "AccessKeyId", "secret": "SecretAccessKey", "token": "SessionToken"}
    try:
        root = ElementTree.fromstring(body[:_SMALL_REPLY])
    except (ElementTree.ParseError, LookupError, ValueError):
        root = ElementTree.Element("nothing")
    keys = {name: root.findtext(f".//{{*}}Credentials/{{*}}{tag}", "").strip() for name, tag in names.items()}
    if not all(keys.values()):
        raise TransientError("BadResponse", "the answer is not that of STS; check stsUrl")
    return keys
