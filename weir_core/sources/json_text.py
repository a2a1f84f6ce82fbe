"""A field that holds a JSON object as text, which keeps its model hashable."""

import json
from typing import Any, NoReturn


def _not_json(_: str) -> NoReturn:
    raise ValueError


def json_object(text: str) -> dict[str, Any]:
    """Raises ValueError, which quotes nothing."""
    try:
        found = json.loads(text, parse_constant=_not_json)
    except (RecursionError, ValueError):
        found = None
    if not isinstance(found, dict):
        raise ValueError("must be a JSON object")
    return found


def checked_json(text: str) -> str:
    json_object(text)
    return text
