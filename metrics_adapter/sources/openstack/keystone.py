"""What Keystone is asked for a token, and what its answer says."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.oauth import without_newline
from weir_core.net.http import Reply
from weir_core.resources.access import URL_PATTERN
from weir_core.sources.openstack import OpenstackSystem

_LONGEST_LIFETIME = 86_400.0


@dataclass(frozen=True)
class Grant:
    token: str = field(repr=False)
    urls: dict[str, str]
    """The public URL of each type of service."""


def login_request(endpoint: Endpoint, system: OpenstackSystem) -> dict[str, Any]:
    user, password, project, credential, secret = (
        without_newline(endpoint.optional_text(part) or "")
        for part in (system.user_id, system.password, system.project_id, system.credential_id, system.credential_secret)
    )
    if system.credential_id:  # it brings its own project
        method = "application_credential"
        return {"auth": {"identity": {"methods": [method], method: {"id": credential, "secret": secret}}}}
    identity = {"methods": ["password"], "password": {"user": {"id": user, "password": password}}}
    return {"auth": {"identity": identity} | ({"scope": {"project": {"id": project}}} if project else {})}


def read_grant(reply: Reply, region: str) -> tuple[Grant, float]:
    """With its lifetime in seconds, which is by Keystone's own clock. Raises TransientError."""
    try:
        token = reply.json()["token"]
        issued, expires = (datetime.fromisoformat(token[key]) for key in ("issued_at", "expires_at"))
        urls = {
            service["type"]: each["url"]
            for service in token.get("catalog", ())
            for each in reversed(service["endpoints"])
            if each["interface"] == "public" and region in ("", each.get("region_id"), each.get("region"))
            if re.fullmatch(URL_PATTERN, each["url"])
        }
        return Grant(reply.headers["X-Subject-Token"], urls), min((expires - issued).total_seconds(), _LONGEST_LIFETIME)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise TransientError("BadResponse", "the answer is not that of Keystone's v3 API; check the URL") from None
