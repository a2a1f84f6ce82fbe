"""The identity that kube-apiserver passes on in headers."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import unquote


class User(NamedTuple):
    name: str
    uid: str = ""
    groups: tuple[str, ...] = ()
    extra: tuple[tuple[str, str], ...] = ()

    def to_json(self) -> dict[str, Any]:
        extra: dict[str, list[str]] = {}
        for key, value in self.extra:
            extra.setdefault(key, []).append(value)
        anonymous = self.name == "system:anonymous" or "system:unauthenticated" in self.groups
        groups = dict.fromkeys((*self.groups, *(() if anonymous else ("system:authenticated",))))
        return {"user": self.name, "uid": self.uid, "groups": list(groups), "extra": extra}


@dataclass(frozen=True)
class FrontProxy:
    """The content of the ConfigMap kube-system/extension-apiserver-authentication."""

    ca: str = ""
    allowed_names: tuple[str, ...] = ()
    """Empty allows every certificate from the CA."""
    name_headers: tuple[bytes, ...] = ()
    uid_headers: tuple[bytes, ...] = ()
    group_headers: tuple[bytes, ...] = ()
    extra_prefixes: tuple[bytes, ...] = ()

    @classmethod
    def parse(cls, data: Mapping[str, str]) -> Self:
        """What cannot be read trusts nobody."""

        def listed(key: str) -> tuple[str, ...]:
            return tuple(json.loads(data.get(f"requestheader-{key}") or "[]") or ())

        try:
            keys = ("username-headers", "uid-headers", "group-headers", "extra-headers-prefix")
            headers = [tuple(name.lower().encode() for name in listed(key)) for key in keys]
            return cls(data.get("requestheader-client-ca-file", ""), listed("allowed-names"), *headers)
        except (ValueError, TypeError, AttributeError):
            return cls()

    def user(self, certificate: Mapping[str, Any] | None, headers: Iterable[tuple[bytes, bytes]]) -> User | None:
        """`certificate` must have been verified against `ca` and nothing else."""
        if not certificate or (self.allowed_names and _common_name(certificate) not in self.allowed_names):
            return None
        names, uid, groups, extra = dict.fromkeys(self.name_headers, b""), "", [], []
        for header, value in headers:
            if header in names:
                names[header] = names[header] or value
            elif header in self.group_headers:
                groups.append(value.decode(errors="replace"))
            elif header in self.uid_headers:
                uid = uid or value.decode(errors="replace")
            elif header.startswith(self.extra_prefixes):
                key = next(header[len(prefix) :] for prefix in self.extra_prefixes if header.startswith(prefix))
                extra.append((unquote(key), value.decode(errors="replace")))
        name = next(filter(None, names.values()), b"").decode(errors="replace")
        return User(name, uid, tuple(filter(None, groups)), tuple(extra)) if name else None


def _common_name(certificate: Mapping[str, Any]) -> str | None:
    """The last one counts, as in Go."""
    return dict(pair for part in certificate.get("subject", ()) for pair in part).get("commonName")
