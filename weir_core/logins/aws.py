"""AWS keys and signatures. The only module that imports botocore, and only on first use, in a thread.

It imports neither pydantic nor aiohttp, so a light child process may use it.
"""

import asyncio
import logging
import re
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from weir_core.errors import TransientError, WaitingError
from weir_core.net.renewal import Renewed
from weir_core.net.threads import in_thread

if TYPE_CHECKING:
    from weir_core.endpoint import Endpoint
    from weir_core.resources.access import Aws

Keys = Mapping[str, str]
"""`key`, `secret` and, for temporary keys, `token`."""

_OWN_LIFETIME = 300
"""Whoever supplies the pod's own keys replaces them at least five minutes before they end."""
_DEADLINE = 20.0

logging.getLogger("botocore").setLevel(logging.CRITICAL)  # it logs session tokens and whole replies


def _require_botocore(purpose: str) -> None:
    if find_spec("botocore") is None:
        raise WaitingError("MissingLibrary", f"{purpose} needs botocore; install the aws extra")


class OwnKeys:
    """The keys before any role is assumed: given ones, or the pod's."""

    def __init__(self, endpoint: "Endpoint", aws: "Aws") -> None:
        """Does no I/O. Raises WaitingError."""
        self._region = aws.region
        self._given: Keys = {}
        if aws.access_key_id and aws.secret_access_key:
            key, secret = endpoint.text(aws.access_key_id).strip(), endpoint.text(aws.secret_access_key).strip()
            if not key or not secret:
                raise WaitingError("InvalidConnection", "aws.accessKeyId and aws.secretAccessKey must not be empty")
            token = (endpoint.optional_text(aws.session_token) or "").strip()
            self._given = {"key": key, "secret": secret} | ({"token": token} if token else {})
        elif not endpoint.shared:
            message = "only a ClusterConnection may use the pod's own AWS identity; set accessKeyId and secretAccessKey"
            raise WaitingError("InvalidConnection", message)
        else:
            _require_botocore("the pod's identity")
        self._temporary = Renewed(self._fetch)

    async def get(self) -> Keys:
        """Raises TransientError."""
        return self._given or await self._temporary.get()

    async def _fetch(self) -> tuple[Keys, float]:
        try:
            async with asyncio.timeout(_DEADLINE):
                return await in_thread(self._ask_aws)
        except Exception as error:
            message = f"authentication failed: AWS gave no keys ({_kind(error)}); check the pod's identity"
            raise TransientError("AuthenticationFailed", message) from None

    def _ask_aws(self) -> tuple[Keys, float]:
        from botocore.config import Config
        from botocore.exceptions import NoCredentialsError
        from botocore.session import Session

        session = Session()
        session.set_config_variable("region", self._region)
        # As the default, it binds the client that trades a ServiceAccount's token for keys.
        # The mode is named, since `auto` would ask the instance's metadata service.
        session.set_default_client_config(
            Config(connect_timeout=3, read_timeout=3, retries={"total_max_attempts": 1}, defaults_mode="standard")
        )
        if (found := session.get_credentials()) is None:
            raise NoCredentialsError
        own = found.get_frozen_credentials()
        return {"key": own.access_key, "secret": own.secret_key, "token": own.token or ""}, _OWN_LIFETIME

    async def close(self) -> None:
        await self._temporary.close()


def _kind(error: Exception) -> str:
    """botocore's texts quote replies, so only AWS's one-word code or the exception's class is passed on."""
    response = getattr(error, "response", None)
    code = response.get("Error", {}).get("Code") if isinstance(response, dict) else None
    return code if isinstance(code, str) and re.fullmatch("[A-Za-z]{1,40}", code) else type(error).__name__


class Signer:
    """SigV4 in one region, with any keys."""

    def __init__(self, region: str) -> None:
        """Does no I/O. Raises WaitingError."""
        _require_botocore("SigV4")
        self._region = region
        self._importing = asyncio.Lock()
        self._suffix = ""

    async def _load(self) -> None:
        async with self._importing:
            self._suffix = self._suffix or await in_thread(_load_botocore, self._region)

    async def public_url(self, service: str) -> str:
        await self._load()
        return f"https://{service}.{self._region}.{self._suffix}/"

    async def sign(
        self, keys: Keys, service: str, method: str, url: str, headers: Mapping[str, str], body: bytes | None
    ) -> dict[str, str]:
        """Return `headers` with the signature. `url` must be sent exactly as given."""
        await self._load()
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest
        from botocore.credentials import ReadOnlyCredentials

        request = AWSRequest(method, url, headers, body)
        credentials = ReadOnlyCredentials(keys["key"], keys["secret"], keys.get("token"))
        SigV4Auth(credentials, service, self._region).add_auth(request)
        return dict(request.headers.items())


def _load_botocore(region: str) -> str:
    """Import what signing needs, and return the DNS suffix of the region's partition."""
    for name in ("auth", "credentials"):
        import_module(f"botocore.{name}")
    from botocore.loaders import Loader

    loader = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
    partitions = loader.load_data("partitions")["partitions"]
    suffixes = (each["outputs"]["dnsSuffix"] for each in partitions if re.match(each["regionRegex"], region))
    return next(suffixes, "amazonaws.com")
