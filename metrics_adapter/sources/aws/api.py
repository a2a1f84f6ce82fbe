"""Signed calls to AWS's JSON APIs, through the guarded HTTP client. Only the Connection says where they go."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.logins.aws import Signer
from weir_core.logins.aws_login import FAILURES, AwsKeys, raise_for_error, request_url
from weir_core.net.http import HttpClient
from weir_core.net.large_replies import decode
from weir_core.resources.access import URL_PATTERN
from weir_core.sources.aws import AwsSystem


class Service(NamedTuple):
    name: str
    """In its host name and in a signature's scope."""
    target: str
    json_version: str


SQS = Service("sqs", "AmazonSQS", "1.0")
KINESIS = Service("kinesis", "Kinesis_20131202", "1.1")
CLOUDWATCH = Service("monitoring", "GraniteServiceVersion20100801", "1.0")

_NO_QUEUE = ("QueueNotFound", "the queue does not exist, or the login may not see it ({}); check its name and region")
SERVICE_FAILURES = {
    **FAILURES,
    "ResourceNotFound": ("StreamNotFound", "the stream does not exist ({}); check its name and region"),
    **dict.fromkeys(("QueueDoesNotExist", "NonExistentQueue"), _NO_QUEUE),
}


class AwsApi:
    def __init__(self, endpoint: Endpoint) -> None:
        """Does no I/O. Raises WaitingError."""
        self.system = system = endpoint.system(AwsSystem)
        url = system.endpoint_url or endpoint.optional_text(system.endpoint_url_from)
        if url is not None and not re.fullmatch(URL_PATTERN, url := url.strip()):
            message = "endpointUrlFrom must hold an http or https URL with no credentials or query"
            raise WaitingError("InvalidConnection", message)
        self._url = request_url(url)
        if system.tls and self._url.startswith("http:"):
            raise WaitingError("InvalidConnection", "tls is set, but endpointUrl is not https; mend one of them")
        tls = endpoint.tls_context(system.tls)
        self._signer = Signer(system.region)
        self._keys = AwsKeys(endpoint, system, system.sts_url, tls)
        self._http = HttpClient(endpoint.policy, tls)

    async def call(self, service: Service, action: str, request: Mapping[str, Any], timeout: float) -> Any:
        """The decoded reply, with floats for numbers. Raises TransientError."""
        keys, body = await self._keys.get(), json.dumps(request).encode()
        url = self._url or await self._signer.public_url(service.name)
        headers = {
            "Content-Type": f"application/x-amz-json-{service.json_version}",
            "X-Amz-Target": f"{service.target}.{action}",
        }
        headers = await self._signer.sign(keys, service.name, "POST", url, headers, body)
        reply = await self._http.request("POST", url, timeout=timeout, headers=headers, body=body)
        try:
            raise_for_error(reply, SERVICE_FAILURES)
        except TransientError as error:
            if error.reason == "AuthenticationFailed":
                self._keys.refused()
            raise
        return await decode(len(reply.body), reply.json)

    async def close(self) -> None:
        await self._keys.close()
        await self._http.close()
