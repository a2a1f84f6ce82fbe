"""Tokens from Google, for a service account's key or for the pod's own identity."""

import json
import os
import re
import time
from abc import abstractmethod

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.logins.jwt import signed_jwt
from weir_core.logins.oauth import TOKEN_TIMEOUT, BearerTokens
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.resources.access import URL_PATTERN
from weir_core.resources.clouds import PROJECT_PATTERN, Google

_TOKEN_URL = "https://oauth2.googleapis.com/token"
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_KEY_FIELDS = ("type", "client_email", "private_key", "private_key_id", "project_id", "token_uri")


class GoogleTokens(BearerTokens):
    _project = ""

    async def project(self) -> str:
        """The Connection's, or else the login's own. Raises TransientError."""
        self._project = self._project or await self._own_project()
        if not re.fullmatch(PROJECT_PATTERN, self._project):
            self._project = ""
            raise TransientError("InvalidConnection", "the login names no project of its own; set project")
        return self._project

    @abstractmethod
    async def _own_project(self) -> str: ...


class _ByKey(GoogleTokens):
    """Other types of key file name files to read and commands to run, so only a service account's is taken."""

    issuer = "the key's token_uri"

    def __init__(self, text: str, project: str, policy: AddressPolicy) -> None:
        try:
            key = json.loads(text.lstrip("\ufeff"))
            self._key = {name: str(key.get(name) or "") for name in _KEY_FIELDS}
        except (AttributeError, RecursionError, ValueError):
            raise WaitingError("InvalidConnection", "serviceAccountKey must hold a key file in JSON") from None
        if self._key["type"] != "service_account" or not self._key["client_email"]:
            message = "serviceAccountKey must be of the type service_account, with a client_email"
            raise WaitingError("InvalidConnection", message)
        url = self._key["token_uri"] or _TOKEN_URL
        if not re.fullmatch(URL_PATTERN, url):
            raise WaitingError("InvalidConnection", "the token_uri of serviceAccountKey must be an http or https URL")
        self._url, self._project = encode_url(url), project
        super().__init__(HttpClient(policy))

    async def ask(self) -> Reply:
        now = int(time.time())
        # Google wants this audience even at another address, such as a private endpoint.
        claims = {"iss": self._key["client_email"], "scope": _SCOPE, "aud": _TOKEN_URL, "iat": now, "exp": now + 3600}
        try:
            assertion = await signed_jwt(claims, self._key["private_key"], self._key["private_key_id"])
        except ValueError:
            message = "the private_key of serviceAccountKey is no RSA key of at most 4,096 bits"
            raise TransientError("InvalidConnection", message) from None
        return await self.post(self._url, {"grant_type": _GRANT, "assertion": assertion})

    async def _own_project(self) -> str:
        return self._key["project_id"]


class _AsPod(GoogleTokens):
    """The metadata server is on the deny list. No Connection has a say in its address or in the request."""

    issuer = "Google's metadata server"

    def __init__(self, project: str) -> None:
        self._url = f"http://{os.getenv('GCE_METADATA_HOST') or 'metadata.google.internal'}/computeMetadata/v1/"
        self._project = project or os.getenv("CLOUDSDK_CORE_PROJECT", "")
        super().__init__(HttpClient(AddressPolicy.parse(["127.0.0.0/8", "169.254.0.0/16"])))

    async def _get(self, path: str) -> Reply:
        headers = {"Metadata-Flavor": "Google"}
        return await self._http.request("GET", self._url + path, timeout=TOKEN_TIMEOUT, headers=headers)

    async def ask(self) -> Reply:
        return await self._get("instance/service-accounts/default/token")

    async def _own_project(self) -> str:
        await self.token()  # whose failure names the metadata server
        reply = await self._get("project/project-id")
        return reply.body[:256].decode(errors="replace").strip() if reply.status == 200 else ""


def google_tokens(endpoint: Endpoint, login: Google) -> GoogleTokens:
    """Does no I/O. Raises WaitingError."""
    if login.service_account_key:
        return _ByKey(endpoint.text(login.service_account_key), login.project or "", endpoint.policy)
    if not endpoint.shared:
        message = "only a ClusterConnection may use the pod's own Google identity; set serviceAccountKey"
        raise WaitingError("InvalidConnection", message)
    return _AsPod(login.project or "")
