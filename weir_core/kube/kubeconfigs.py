"""A kubeconfig that a user supplies. It is data: it runs no program, reads no file, and is quoted in no message.

So it is not given to the kubernetes library's loader, which would do all three.
"""

import base64
import re
from dataclasses import dataclass
from typing import Any

from weir_core.documents import read_documents
from weir_core.errors import InvalidError, WaitingError

MAX_BYTES = 256 << 10

_SERVER = re.compile(r"https://([-\w.]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[-\w.~%:]*)*", re.ASCII)
_OWN_LOGIN = "give a token, or client-certificate-data and client-key-data"
_REFUSED = {
    "cluster": {
        "certificate-authority": "names a local file; give certificate-authority-data",
        "insecure-skip-tls-verify": "skips TLS verification; give certificate-authority-data",
        "proxy-url": "names a proxy; give an address that the hub reaches directly",
        "tls-server-name": "is not supported; give a server whose name is in its certificate",
    },
    "user": {
        "exec": f"runs a program; {_OWN_LOGIN}",
        "auth-provider": f"names a plug-in; {_OWN_LOGIN}",
        "client-certificate": "names a local file; give client-certificate-data",
        "client-key": "names a local file; give client-key-data",
        "tokenFile": "names a local file; give token",
        **dict.fromkeys(
            ("username", "password", "as", "as-uid", "as-groups", "as-user-extra"), f"is not supported; {_OWN_LOGIN}"
        ),
    },
}


@dataclass(frozen=True, repr=False)
class Access:
    server: str
    ca: str | None
    token: str | None
    cert: str | None
    key: str | None


def read_kubeconfig(data: bytes) -> Access:
    """The current context, or the only one. Raises WaitingError, naming the field."""
    config = _document(data)
    for section, refused in _REFUSED.items():
        for index, (_, entry) in enumerate(_entries(config, section)):
            for field, cause in refused.items():
                if entry.get(field) not in (None, False, ""):
                    raise _refusal(f"{section}s[{index}].{section}.{field}", cause)
    contexts, current = _entries(config, "context"), config.get("current-context")
    only = not current and len(contexts) == 1
    context = contexts[0][1] if only else _named(config, "context", current, "current-context")
    cluster, user = (_named(config, part, context.get(part), f"context.{part}") for part in ("cluster", "user"))
    server, token = cluster.get("server"), user.get("token") or None
    if not isinstance(server, str) or len(server) > 2048 or not _SERVER.fullmatch(server):
        raise _refusal("cluster.server", "must be an https URL with no login or query")
    if token is not None and not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token := token.strip())):
        raise _refusal("user.token", "must be one word of ASCII")
    cert, key = _pem(user, "user", "client-certificate-data"), _pem(user, "user", "client-key-data")
    if (cert is None) != (key is None) or not (token or cert):
        raise _refusal("user", f"has no whole login; {_OWN_LOGIN}")
    return Access(server.rstrip("/"), _pem(cluster, "cluster", "certificate-authority-data"), token, cert, key)


def _refusal(field: str, cause: str) -> WaitingError:
    return WaitingError("InvalidKubeconfig", f"the kubeconfig's {field} {cause}")


def _document(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise _refusal("text", f"is over {MAX_BYTES >> 10} KiB; cut it down with `kubectl config view --minify`")
    try:
        documents = read_documents(data, "kubeconfig")
    except InvalidError:  # a parser's message may name a key
        raise _refusal("text", "is not valid YAML or JSON") from None
    if len(documents) != 1 or not isinstance(config := documents[0].value, dict):
        raise _refusal("text", "must be one mapping, with clusters, users and contexts")
    return config


def _entries(config: dict[str, Any], section: str) -> list[tuple[object, dict[str, Any]]]:
    listed = config.get(f"{section}s") or []
    if not isinstance(listed, list) or not all(
        isinstance(entry, dict) and isinstance(entry.get(section) or {}, dict) for entry in listed
    ):
        raise _refusal(f"{section}s", f"must be a list of mappings with name and {section}")
    return [(entry.get("name"), entry.get(section) or {}) for entry in listed]


def _named(config: dict[str, Any], section: str, name: object, field: str) -> dict[str, Any]:
    for own, entry in _entries(config, section):
        if name and own == name:
            return entry
    raise _refusal(field, f"must name one of its {section}s")


def _pem(entry: dict[str, Any], section: str, field: str) -> str | None:
    if not (text := entry.get(field)):
        return None
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except (ValueError, AttributeError):
        raise _refusal(f"{section}.{field}", "must be PEM text in base64") from None
