"""The secret stores of AWS, Google and Azure."""

import base64
import json
from urllib.parse import urlsplit

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.aws import Signer
from weir_core.logins.aws_login import FAILURES, AwsKeys, own_sts_url, raise_for_error, request_url
from weir_core.logins.entra import EntraTokens
from weir_core.logins.google import google_tokens
from weir_core.logins.http_system import HttpSystemClient
from weir_core.net.http import HttpClient
from weir_core.resources.access import HttpSystem
from weir_core.resources.clouds import Google
from weir_core.resources.stores import AwsStore, AzureStore
from weir_core.resources.values import AwsSecretRef, AzureSecretRef, GcpSecretRef
from weir_core.stores.base import NOT_FOUND, TIMEOUT, Secret, document_in

_AWS_FAILURES = {
    **FAILURES,
    "ResourceNotFound": (NOT_FOUND, "AWS has no such secret or version ({}); check the reference and the region"),
    "InvalidRequest": (NOT_FOUND, "AWS does not give the secret out ({}); it may be marked for deletion"),
    "DecryptionFailure": ("AccessDenied", "AWS cannot decrypt the secret ({}); check the rights on its KMS key"),
}
_AWS_HEADERS = {"Content-Type": "application/x-amz-json-1.1", "X-Amz-Target": "secretsmanager.GetSecretValue"}


def _text(encoded: str) -> str:
    try:
        return base64.b64decode(encoded).decode()
    except UnicodeDecodeError:
        raise TransientError("InvalidConnection", "the secret is not text") from None


class AwsSecrets:
    def __init__(self, endpoint: Endpoint, store: AwsStore) -> None:
        self._url, self._signer = request_url(store.url), Signer(store.region)
        self._keys = AwsKeys(endpoint, store, own_sts_url())
        self._http = HttpClient(endpoint.policy)

    async def read(self, ref: AwsSecretRef) -> Secret:
        asked = {"SecretId": ref.name, "VersionId": ref.version_id, "VersionStage": ref.version_stage}
        body = json.dumps({name: value for name, value in asked.items() if value}).encode()
        url = self._url or await self._signer.public_url("secretsmanager")
        headers = await self._signer.sign(await self._keys.get(), "secretsmanager", "POST", url, _AWS_HEADERS, body)
        reply = await self._http.request("POST", url, timeout=TIMEOUT, headers=headers, body=body)
        raise_for_error(reply, _AWS_FAILURES)
        found = document_in(reply)
        return Secret(found["SecretString"] if "SecretString" in found else _text(found["SecretBinary"]))

    async def close(self) -> None:
        await self._keys.close()
        await self._http.close()


class GoogleSecrets:
    def __init__(self, endpoint: Endpoint, store: Google) -> None:
        self._tokens = google_tokens(endpoint, store)
        system = HttpSystem(url=store.url or "https://secretmanager.googleapis.com")
        self._http = HttpSystemClient(endpoint, system, self._tokens)

    async def read(self, ref: GcpSecretRef) -> Secret:
        path = f"/v1/projects/{await self._tokens.project()}/secrets/{ref.name}/versions/{ref.version}:access"
        reply = await self._http.request("GET", path, timeout=TIMEOUT)
        if reply.status == 400:
            raise TransientError(NOT_FOUND, "Google does not give that version out; it may be disabled or destroyed")
        return Secret(_text(document_in(reply)["payload"]["data"]))

    async def close(self) -> None:
        await self._http.close()


class AzureSecrets:
    def __init__(self, endpoint: Endpoint, store: AzureStore) -> None:
        # A token is for the domain that the vault is in, so it is of no use to a server elsewhere.
        domain = urlsplit(store.url).netloc.partition(":")[0].partition(".")[2]
        tokens = EntraTokens(endpoint, store, f"https://{domain}")
        self._http = HttpSystemClient(endpoint, HttpSystem(url=store.url), tokens)

    async def read(self, ref: AzureSecretRef) -> Secret:
        path = f"/secrets/{ref.name}/{ref.version or ''}?api-version=7.4"
        return Secret(document_in(await self._http.request("GET", path, timeout=TIMEOUT))["value"])

    async def close(self) -> None:
        await self._http.close()
