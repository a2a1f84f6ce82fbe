"""JSON data against a CRD's schema: its keys and types, in which the API server is stricter than the models."""

import re
from collections import deque
from typing import Any

from weir_core.duration import DURATION_PATTERN
from weir_core.located import Fault, did_you_mean, suggest
from weir_core.quantity import SUFFIX_PATTERN
from weir_core.resources.access import HOST_PORT_PATTERN, URL_PATTERN
from weir_core.resources.outlines import Schema, is_secret
from weir_core.resources.values import CLUSTER_ONLY

Path = tuple[str | int, ...]

SPOILT = object()
"""Stands for a value whose fault is known, so that no check that needs it runs."""

_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "object": ((dict,), "a mapping"),
    "array": ((list,), "a list"),
    "string": ((str,), "text"),
    "integer": ((int,), "a whole number"),
    "number": ((int, float), "a number"),
    "boolean": ((bool,), "true or false"),
}
_PATTERNS = {
    DURATION_PATTERN: "a duration with a unit, like 90s or 5m",
    URL_PATTERN: "an http:// or https:// URL with no credentials, query or fragment",
    HOST_PORT_PATTERN: "one HOST:PORT, with no scheme",
    r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$": "lower-case letters, digits and inner dashes",
    r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$": "lower-case letters, digits, and inner dashes and dots",
}
_IN_PLACE = "a password, key or token cannot be given in place; use secretKeyRef"
_MOST_SUGGESTIONS = 200
_LONGEST_MATCHED = 256
"""Python's matcher backtracks, so longer text is left to the models' own."""


def _matches(pattern: str, text: str) -> bool:
    """As in Go, where `$` takes no last newline."""
    return len(text) > _LONGEST_MATCHED or bool(re.search(re.sub(r"(?<!\\)\$$", r"\\Z", pattern), text, re.ASCII))


def pattern_cause(pattern: str) -> str:
    if pattern.endswith(f"{SUFFIX_PATTERN}$"):
        return "must be a number or a quantity with no sign or space, like 100, 0.5, 500m or 10k"
    return f"must be {_PATTERNS[pattern]}" if pattern in _PATTERNS else f"must match {pattern}"


class Shape:
    """One walk over a document. No message quotes a value."""

    def __init__(self, root: Schema) -> None:
        self._root = root
        self.faults: list[Fault] = []
        self.mismatches: list[Fault] = []
        """Text that misses its pattern, for which a model mostly has better words."""

    def read(self, value: Any, schema: Schema, path: Path = ()) -> Any:
        """The value as the API server would keep it, without nulls, and with SPOILT in place of each bad part."""
        if cause := _wrong_type(value, schema) or _wrong_choice(value, schema) or _too_long(value, schema):
            self.faults.append(Fault(path, cause))
            return SPOILT
        if isinstance(value, dict) and "type" in schema:
            return self._mapping(value, schema, path)
        if isinstance(value, list) and "items" in schema:
            return [self.read(item, schema["items"], (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, str) and "pattern" in schema and not _matches(schema["pattern"], value):
            self.mismatches.append(Fault(path, pattern_cause(schema["pattern"])))
        return value

    def _mapping(self, value: dict[str, Any], schema: Schema, path: Path) -> dict[str, Any]:
        known = schema.get("properties", {})
        others = schema.get("additionalProperties") or schema.get("x-kubernetes-preserve-unknown-fields")
        kept: dict[str, Any] = {}
        for key, part in value.items():
            if key in known or others:
                if part is not None:
                    inner = known.get(key, others if isinstance(others, dict) else {})
                    kept[key] = self.read(part, inner, (*path, key))
            elif meant := self._unknown(key, value, schema, path):
                kept.setdefault(meant, SPOILT)
        for key in schema.get("required", ()):
            if key not in kept:
                self.faults.append(Fault((*path, key), "has no value" if key in value else "is required"))
                kept[key] = SPOILT
        return kept

    def _unknown(self, key: str, siblings: dict[str, Any], schema: Schema, path: Path) -> str:
        """Report a key, and return the one that was probably meant."""
        if len(self.faults) >= _MOST_SUGGESTIONS:
            self.faults.append(Fault(path if siblings[key] is None else (*path, key), "unknown field"))
            return ""
        known = schema.get("properties", {})
        meant = suggest(key, known)
        if key in schema.get("clusterOnlyKeys", ()):
            meant, cause = "", CLUSTER_ONLY
        elif key == "value" and is_secret(schema):
            meant, cause = "secretKeyRef", _IN_PLACE
        elif meant.lower() != key.lower() and (home := self._home_of(key, path)):
            meant, cause = "", f"unknown field here; did you mean {home}?"
        elif meant:
            cause = f"unknown field; did you mean {meant}?"
        elif siblings[key] is None:
            # In {value: a,b} the key is the rest of a value, which may be a secret.
            self.faults.append(Fault(path, "holds an unknown key with no value; quote text that has a comma"))
            return ""
        else:
            cause = f"unknown field; the fields here are {', '.join(known)}" if known else "unknown field; write {}"
        self.faults.append(Fault((*path, key), cause))
        return meant

    def _home_of(self, key: str, path: Path) -> str:
        """The nearest place, up to three steps away, where `key` is a field."""
        line = [self._root]
        for step in path:
            node = line[-1]
            line.append(node["items"] if isinstance(step, int) else node.get("properties", {}).get(step, {}))
        above = [(path[:end], line[end]) for end in range(len(path), -1, -1) if "items" not in line[end]]
        for reach in (1, 2, 3):
            for up, (place, node) in enumerate(above[: reach + 1]):
                queue = deque([(Fault(place, "").field, node, up)])
                while queue:
                    name, node, steps = queue.popleft()
                    if key in node.get("properties", {}):
                        return f"{name}.{key}".removeprefix(".")
                    for child, inner in node.get("properties", {}).items() if steps < reach else ():
                        suffix = "[]" if "items" in inner else ""
                        queue.append((f"{name}.{child}{suffix}", inner.get("items", inner), steps + 1))
        return ""


def _wrong_type(value: object, schema: Schema) -> str:
    if (wanted := schema.get("type")) is None or type(value) in _TYPES[wanted][0]:
        return ""
    cause = f"must be {_TYPES[wanted][1]}"
    if value is None:
        return f"{cause}, but is empty"
    if "enum" in schema:
        return _wrong_choice(value, schema)
    if schema.get("pattern") == DURATION_PATTERN:
        return pattern_cause(DURATION_PATTERN)
    if wanted == "string" and isinstance(value, int | float):
        return f"{cause}, but YAML reads it as {'true or false' if isinstance(value, bool) else 'a number'}; quote it"
    quoted = {"boolean": "(?i)true|false", "integer": "-?[0-9]+", "number": r"-?[0-9.]+"}.get(wanted)
    if quoted and isinstance(value, str) and re.fullmatch(quoted, value):
        return f"{cause}; remove the quotes"
    if is_secret(schema):
        return f"{cause}: {_IN_PLACE}"
    if "configMapKeyRef" in schema.get("properties", ()) and "name" not in schema["properties"]:
        return f"{cause} with one of value, secretKeyRef and configMapKeyRef, or a reference to a store"
    if wanted == "object" and 0 < len(keys := list(schema.get("properties", ()))) <= 4:
        return f"{cause}; its fields are {', '.join(keys)}"
    return f"{cause}; start each item with a dash" if wanted == "array" else cause


def _too_long(value: object, schema: Schema) -> str:
    too_long = isinstance(value, list) and len(value) > schema.get("maxItems", len(value))
    return f"must have at most {schema['maxItems']} items" if too_long else ""


def _wrong_choice(value: object, schema: Schema) -> str:
    choices = schema.get("enum") or ([schema["const"]] if "const" in schema else [])
    if not choices or value in choices:
        return ""
    names = [str(choice) for choice in choices]
    return f"must be one of {', '.join(names)}{did_you_mean(str(value), names)}"
