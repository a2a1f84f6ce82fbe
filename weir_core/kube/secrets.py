"""A Secret's data as text."""

import base64
from collections.abc import Mapping

from weir_core.kube.kinds import Document


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def decoded(text: str) -> str:
    return base64.b64decode(text).decode(errors="replace")


def texts_of(secret: Document) -> Mapping[str, str]:
    return {key: decoded(value) for key, value in (secret.get("data") or {}).items()}
