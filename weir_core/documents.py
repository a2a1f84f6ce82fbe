"""Users' YAML and JSON, read as Kubernetes' own tools read them. The only module that imports yaml.

Values are built from the parser's events, since PyYAML's own composer knows no bound on depth or aliases.
"""

import base64
import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from weir_core.located import Fault, FileError, Located, Place, did_you_mean, suggest
from weir_core.scalars import plain_value

__all__ = [
    "MAX_BYTES",
    "Fault",
    "FileError",
    "Located",
    "did_you_mean",
    "dump_yaml",
    "read_documents",
    "read_embedded",
    "suggest",
]

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 100
MAX_ALIASED = 4 * 2**20
"""What the aliases of one file may stand for, in characters; each value counts `_OVERHEAD` more."""
_OVERHEAD = 8

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAG = "tag:yaml.org,2002:"
_TYPED = {_TAG + name for name in ("int", "float", "bool", "null")}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ESCAPE = re.compile(r"(\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\.")
_SPACE = re.compile(r"\s*")


def read_documents(data: bytes, name: str) -> list[Located]:
    """The documents that are not empty, as JSON data. Raises FileError, an InvalidError, with the line."""
    if len(data) > MAX_BYTES:
        raise FileError(name, 0, f"is larger than {MAX_BYTES // 2**20} MiB; split it")
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise FileError(name, line, "is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    return _read(text, name, lambda line: line + 1)


def read_embedded(holder: Located) -> list[Located]:
    """The documents inside a string, like a ConfigMap's entry. Only in a `|` block are their lines exact."""
    start = holder.place.text_line
    return _read(holder.value, holder.source, lambda line: start + line if start else holder.place.line)


def _read(text: str, name: str, number: Callable[[int], int]) -> list[Located]:
    text = re.sub(r"(?m)^\ufeff+", "", re.sub(r"\r\n?", "\n", text))
    if found := _UNPRINTABLE.search(text):
        raise FileError(name, number(text.count("\n", 0, found.start())), "holds a control character; is it binary?")
    builder = _Builder(name, number)
    try:
        return [document for part in _json_values(text) or [text] for document in builder.documents(part)]
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text.split("\n"), name, number) from None
    except (yaml.YAMLError, ValueError):
        raise FileError(name, number(0), "is not valid YAML") from None


def _json_values(text: str) -> list[str]:
    """The values of a JSON stream, as jq prints it, each as text that a YAML parser takes. Empty for anything else."""
    if not text.lstrip().startswith("{"):
        return []
    decoder, start, parts = json.JSONDecoder(), 0, []
    while (space := _SPACE.match(text, start)) and space.end() < len(text):
        try:
            _, end = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError):
            return []
        part = text[start:end].replace("\t", " ")
        parts.append(_ESCAPE.sub(lambda found: json.loads(f'"{found[1]}"') if found[1] else found[0], part))
        start = end
    return parts


def _syntax_error(error: yaml.MarkedYAMLError, lines: list[str], name: str, number: Callable[[int], int]) -> FileError:
    line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if re.match(r"[ -]*\t", lines[line]):
        return FileError(name, number(line), "is indented with a tab; YAML takes only spaces")
    if any("\xa0" in text for text in lines[max(line - 1, 0) : line + 1]):
        return FileError(name, number(line), "has a no-break space here or just above, as from a web page; retype it")
    # The parser in Python quotes what it found, and libyaml only what it expected.
    cause = re.sub(r"(, but (found|got).*| (?<!expected )(?<!or )['\"].*)", "", error.problem or "bad syntax")
    if error.context and error.context_mark and error.context_mark.line != line:
        cause += f", {error.context} that starts on line {number(error.context_mark.line)}"
    return FileError(name, number(line), f"is not valid YAML: {cause}")


class _Node(NamedTuple):
    value: Any
    place: Place
    size: int
    height: int = 0


class _Builder:
    def __init__(self, name: str, number: Callable[[int], int]) -> None:
        self._name, self._number = name, number
        self._anchors: dict[str, _Node] = {}
        self._aliased = 0
        self._lines_before = 0
        self._events: Iterator[Any] = iter(())

    def documents(self, text: str) -> Iterator[Located]:
        self._events = yaml.parse(text, _LOADER)
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors = {}
                node = self._node(next(self._events), 0)
                if node.value is not None:
                    value = _unshared(node.value) if self._anchors else node.value
                    yield Located(value, self._name, node.place)
        self._lines_before += text.count("\n")

    def _node(self, event: Any, depth: int) -> _Node:
        line = self._number(self._lines_before + event.start_mark.line)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line, depth)
        if isinstance(event, yaml.ScalarEvent):
            text_line = self._number(event.start_mark.line + 1) if event.style == "|" else 0  # type: ignore[union-attr]
            node = _Node(self._scalar(event, line), Place(line, None, text_line), len(event.value) + _OVERHEAD)
        else:
            self._check_depth(depth + 1, line)
            build = self._mapping if isinstance(event, yaml.MappingStartEvent) else self._sequence
            node = build(line, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise FileError(self._name, line, f"is nested more than {MAX_DEPTH} deep")

    def _alias(self, anchor: str, line: int, depth: int) -> _Node:
        if (node := self._anchors.get(anchor)) is None:
            cause = "an alias names no finished anchor of this document; quote a value that starts with *"
            raise FileError(self._name, line, cause)
        self._check_depth(depth + node.height, line)
        self._aliased += node.size
        if self._aliased > MAX_ALIASED:
            raise FileError(self._name, line, f"its aliases expand to more than {MAX_ALIASED // 2**20} MiB")
        return node._replace(place=node.place._replace(line=line))

    def _scalar(self, event: Any, line: int) -> Any:
        if event.tag == _TAG + "binary":
            return base64.b64decode(event.value).decode(errors="replace")
        if event.tag not in _TYPED and (event.style or event.tag):
            return event.value
        value = plain_value(event.value)
        if isinstance(value, float) and not math.isfinite(value):
            raise FileError(self._name, line, "Kubernetes takes no infinite number and no NaN; quote it if it is text")
        return value

    def _sequence(self, line: int, depth: int) -> _Node:
        items = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(event, depth))
        return _Node(
            [item.value for item in items],
            Place(line, {index: item.place for index, item in enumerate(items)}),
            sum(item.size for item in items) + _OVERHEAD,
            max((item.height for item in items), default=0) + 1,
        )

    def _mapping(self, line: int, depth: int) -> _Node:
        values: dict[str, Any] = {}
        places: dict[str | int, Place] = {}
        written: dict[str, int] = {}
        size, height = _OVERHEAD, 0
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, node = self._node(event, depth), self._node(next(self._events), depth)
            size, height, here = size + key.size + node.size, max(height, node.height), key.place.line
            if key.value == "<<" and not getattr(event, "style", None):
                # As in go-yaml v2, a merge overrides the keys above it, and the first of a list wins.
                merged = Located(node.value, self._name, node.place)
                paths = [[index] for index in range(len(node.value))] if isinstance(node.value, list) else [[]]
                for part in map(merged.at, reversed(paths)):
                    if not isinstance(part.value, dict):
                        raise FileError(self._name, here, "<< takes a mapping or a list of mappings")
                    values |= part.value
                    places |= part.place.parts or {}
                continue
            if key.value is None or key.height:
                raise FileError(self._name, here, "a key must be text; render a template before it is read")
            name = key.value if isinstance(key.value, str) else json.dumps(key.value)
            if name in written:
                raise FileError(self._name, here, f"repeats the key of line {written[name]}; remove one, or add a ---")
            written[name], values[name], places[name] = here, node.value, Place(here, *node.place[1:])
        return _Node(values, Place(line, places), size, height + 1)


def _unshared(value: object) -> Any:
    return json.loads(json.dumps(value))


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """PyYAML would leave `1e3` and `y` bare, which Kubernetes reads as a number and as true."""
        return self.represent_scalar(_TAG + "str", data, style=None if isinstance(plain_value(data), str) else "'")


_Dumper.add_representer(str, _Dumper.represent_str)


def dump_yaml(document: object) -> str:
    # Repeated parts would otherwise come out as anchors.
    return yaml.dump(_unshared(document), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
