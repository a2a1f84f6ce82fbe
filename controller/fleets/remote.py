"""One Autoscaler on another cluster. No message quotes the kubeconfig, the address or an answer."""

import json
from collections.abc import Callable

from weir_core.errors import TransientError, WaitingError
from weir_core.kube import kinds
from weir_core.kube.client import FIELD_MANAGER
from weir_core.kube.kinds import Document, Key
from weir_core.kube.kubeconfigs import read_kubeconfig
from weir_core.net.addresses import AddressPolicy
from weir_core.net.http import HttpClient, Reply
from weir_core.net.tls import client_context

CONFLICT = "Conflict"

_TIMEOUT = 5.0
# A member with an older Weir would silently drop a field that it does not know, such as a signal's share.
_WRITE = f"?fieldManager={FIELD_MANAGER}&fieldValidation=Strict"
_NO_API = ("BadResponse", "the answer is not that of a Kubernetes API server; check the kubeconfig's server")
_FAILURES = {
    "AddressDenied": (
        "AddressDenied",
        "its address is on Weir's deny list; open it with the controller's --allow-cidr",
    ),
    "TLSFailed": ("TLSFailed", "TLS failed; check the kubeconfig's server and certificates"),
    "Timeout": ("Unreachable", "its API server cannot be reached"),
    "Unreachable": ("Unreachable", "its API server cannot be reached"),
}
_REFUSED = (
    "Refused",
    "it refuses the Autoscaler; check that nothing else scales the target there, its admission policies, "
    "and that its Weir is the hub's version",
)
_STATUSES = {
    400: _REFUSED,
    401: ("AuthenticationFailed", "it does not accept the kubeconfig's login; put a new one in the Secret"),
    403: ("AccessDenied", "it denies access; the login needs get, create, update and delete on the Autoscaler"),
    404: ("NotInstalled", "it lacks the namespace or Weir; create the one, or install the other"),
    409: (CONFLICT, "its Autoscaler keeps changing; look for another writer"),
    422: _REFUSED,
}


class Remote:
    """Every call raises TransientError."""

    def __init__(self, kubeconfig: bytes, key: Key, policy: AddressPolicy, fence: Callable[[], None]) -> None:
        """Raises WaitingError. `fence` may raise, to stop a write."""
        access = read_kubeconfig(kubeconfig)
        try:
            tls = client_context(access.ca, access.cert, access.key)
        except WaitingError:
            fields = "certificate-authority-data, client-certificate-data and client-key-data"
            message = f"the kubeconfig's {fields} must hold PEM certificates and a matching, unencrypted key"
            raise WaitingError("InvalidKubeconfig", message) from None
        self._fence = fence
        self._all = access.server + kinds.AUTOSCALER.path(key.namespace)
        self._own = access.server + kinds.AUTOSCALER.path(*key)
        self._headers = {"Accept": "application/json", "Content-Type": "application/json"}
        if access.token:
            self._headers["Authorization"] = f"Bearer {access.token}"
        self._http = HttpClient(policy, tls)

    async def read(self) -> Document | None:
        reply = await self._send("GET", self._own)
        return None if reply.status == 404 else _autoscaler(reply)

    async def create(self, document: Document) -> Document:
        return _autoscaler(await self._send("POST", self._all + _WRITE, document))

    async def replace(self, document: Document) -> Document:
        return _autoscaler(await self._send("PUT", self._own + _WRITE, document))

    async def delete(self, uid: str) -> None:
        """In the foreground, so that it is gone only once its HPA is."""
        options = {"preconditions": {"uid": uid}, "propagationPolicy": "Foreground"}
        reply = await self._send("DELETE", self._own, options)
        if reply.status != 404:
            _check(reply)

    async def close(self) -> None:
        await self._http.close()

    async def _send(self, method: str, url: str, document: Document | None = None) -> Reply:
        if method != "GET":
            self._fence()
        body = None if document is None else json.dumps(document).encode()
        try:
            return await self._http.request(method, url, timeout=_TIMEOUT, headers=self._headers, body=body)
        except TransientError as error:
            raise TransientError(*_FAILURES.get(error.reason, _NO_API)) from None


def _check(reply: Reply) -> None:
    if not 200 <= reply.status < 300:
        raise TransientError(*_STATUSES.get(reply.status, ("Unreachable", f"its API server answers {reply.status}")))


def _number(text: str) -> float:
    return int(text) if len(text) < 20 and text.lstrip("-").isdecimal() else float(text)


def _autoscaler(reply: Reply) -> Document:
    _check(reply)
    document = reply.json(_number)
    metadata = document.get("metadata") if isinstance(document, dict) else None
    if not isinstance(metadata, dict) or "uid" not in metadata or document.get("kind") != kinds.AUTOSCALER.name:
        raise TransientError(*_NO_API)
    return dict(document)
