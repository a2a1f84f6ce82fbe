"""The address and the login of a Service Bus or an Event Hubs namespace."""

import base64
import hmac
import re
import time
from collections.abc import Mapping
from urllib.parse import quote_plus, urlencode

from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.logins.entra import EntraTokens
from weir_core.sources.azure import HOST_PATTERN, MessagingSystem

_LIFETIME = 3600
_MALFORMED = (
    "connectionString must be like Endpoint=sb://HOST/;SharedAccessKeyName=NAME;SharedAccessKey=KEY, "
    "or have a SharedAccessSignature"
)


class Namespace:
    """It is a `Signer`."""

    def __init__(self, endpoint: Endpoint, resource: str) -> None:
        """`resource` is what Entra's tokens are for. Does no I/O. Raises WaitingError."""
        system = endpoint.system(MessagingSystem)
        text = (endpoint.optional_text(system.connection_string) or "").strip("\ufeff \t\r\n")
        parts = (part.partition("=") for part in text.split(";"))
        self._parts = found = {name.strip().lower(): value.strip() for name, _, value in parts}
        self.host = system.host or found.get("endpoint", "").rpartition("://")[2].rstrip("/")
        self.entity = found.get("entitypath")
        self.secure = found.get("usedevelopmentemulator", "").lower() != "true"
        has_key = found.get("sharedaccesssignature") or (
            found.get("sharedaccesskeyname") and found.get("sharedaccesskey")
        )
        if not (re.fullmatch(HOST_PATTERN, self.host) and text.isprintable() and (has_key or system.entra)):
            raise WaitingError("InvalidConnection", _MALFORMED)
        if system.tls and not self.secure:
            raise WaitingError("InvalidConnection", "tls is set, but UseDevelopmentEmulator turns TLS off")
        self.entra = system.entra and EntraTokens(endpoint, system.entra, resource)

    async def token(self, audience: str) -> str:
        """Raises TransientError."""
        if self.entra:
            return await self.entra.token()
        if given := self._parts.get("sharedaccesssignature"):
            return given
        expires, key = int(time.time()) + _LIFETIME, self._parts["sharedaccesskey"].encode()
        signature = base64.b64encode(hmac.digest(key, f"{quote_plus(audience)}\n{expires}".encode(), "sha256"))
        fields = {"sr": audience, "sig": signature, "se": expires, "skn": self._parts["sharedaccesskeyname"]}
        return f"SharedAccessSignature {urlencode(fields)}"

    async def sign(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> dict[str, str]:
        token = await self.token(url.partition("?")[0])
        return {**headers, "Authorization": f"Bearer {token}" if self.entra else token}

    def refused(self) -> None:
        if self.entra:
            self.entra.refused()

    async def close(self) -> None:
        if self.entra:
            await self.entra.close()
