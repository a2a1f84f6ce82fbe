"""Tokens from Microsoft Entra ID, for a client secret or for the pod's workload identity."""

import os
import re
from pathlib import Path

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.logins.oauth import BearerTokens
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.tls import client_context
from weir_core.resources.clouds import Entra

_AUTHORITY = "https://login.microsoftonline.com"
_ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


class EntraTokens(BearerTokens):
    issuer = "Entra ID"

    def __init__(self, endpoint: Endpoint, login: Entra, resource: str) -> None:
        """`resource` is what the tokens are for. Does no I/O. Raises WaitingError."""
        tenant, client, self._secret = (
            (endpoint.optional_text(part) or "").strip()
            for part in (login.tenant_id, login.client_id, login.client_secret)
        )
        authority, self._as_pod = login.authority_url, login.client_secret is None
        if self._as_pod:
            if not endpoint.shared:
                message = "only a ClusterConnection may use the pod's own Azure identity; give a secret or a key"
                raise WaitingError("InvalidConnection", message)
            tenant, client = tenant or os.getenv("AZURE_TENANT_ID", ""), client or os.getenv("AZURE_CLIENT_ID", "")
            authority = os.getenv("AZURE_AUTHORITY_HOST")
        if not (client and re.fullmatch(r"[A-Za-z0-9][-A-Za-z0-9.]*", tenant)):
            cure = "give them, or set the pod up for Microsoft Entra Workload ID" if self._as_pod else "check them"
            raise WaitingError("InvalidConnection", f"tenantId or clientId is empty or malformed; {cure}")
        self._url = encode_url(f"{(authority or _AUTHORITY).rstrip('/')}/{tenant}/oauth2/v2.0/token")
        self._form = {"grant_type": "client_credentials", "client_id": client, "scope": f"{resource}/.default"}
        super().__init__(HttpClient(endpoint.policy, client_context()))

    async def ask(self) -> Reply:
        if not self._as_pod:
            return await self.post(self._url, self._form | {"client_secret": self._secret})
        return await self.post(
            self._url, self._form | {"client_assertion_type": _ASSERTION, "client_assertion": _pod_token()}
        )


def _pod_token() -> str:
    """The kubelet replaces the file as the token ages."""
    try:
        return Path(os.environ["AZURE_FEDERATED_TOKEN_FILE"]).read_text().strip()
    except (KeyError, OSError):
        message = "the pod has no AZURE_FEDERATED_TOKEN_FILE; set it up for Microsoft Entra Workload ID"
        raise TransientError("AuthenticationFailed", message) from None
