"""The part of Go's text/template that rules use, between << and >>: fields, variables, `if`, `with` and `range`."""

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from metrics_adapter.rules.expressions import LIST_FIELD, MAP_FIELD, Expression, Kinds, Scope, field_kinds, parse

_SPACE = " \t\r\n"
_COMMENT = re.compile(r"/\*.*\*/", re.DOTALL)
_KEYWORD = re.compile(r"(if|with|range|else|end)\b\s*(.*)", re.DOTALL)
_ASSIGNMENT = re.compile(r"(\$\w+)\s*(:?=)\s*(.+)", re.DOTALL)
_RANGE = re.compile(r"(?:(?:(\$\w+)\s*,\s*)?(\$\w+)\s*:=)?\s*(.*)", re.DOTALL)
_DEEPEST = 20
_MOST_LOOPS = 2
"""One within the other. A request decides how long each runs."""


class Action(NamedTuple):
    write: Callable[[Scope], str]
    field: str = ""
    """The field, if it does no more than print one."""


Parts = list[str | Action]


class Template:
    def __init__(self, text: str, fields: Collection[str]) -> None:
        """Raises ValueError for anything past the subset, and for a field that is not among `fields`."""
        self._pieces = _pieces(text)
        self.parts, last = self._block(field_kinds(fields), 0, 0)
        if last:
            raise ValueError(f"<<{last[:40]}>> closes no if, with or range")

    @property
    def actions(self) -> list[Action]:
        return [part for part in self.parts if isinstance(part, Action)]

    def render(self, values: Mapping[str, str | Sequence[str] | Mapping[str, str]]) -> str:
        return _write(self.parts, ChainMap({f"$.{name}": value for name, value in values.items()}))

    def _block(self, outer: Kinds, depth: int, loops: int) -> tuple[Parts, str]:
        """The parts up to an `else` or an `end`, and that action."""
        if depth > _DEEPEST or loops > _MOST_LOOPS:
            raise ValueError(f"is nested too deep: the limits are {_DEEPEST} blocks and {_MOST_LOOPS} ranges")
        parts: Parts = []
        kinds = dict(outer)
        for literal, text in self._pieces:
            parts.append(literal)
            if text is None or _COMMENT.fullmatch(text):
                continue
            if not (keyword := _KEYWORD.fullmatch(text)):
                parts.append(_simple(text, kinds))
            elif keyword[1] in ("else", "end"):
                return parts, text
            else:
                parts.append(self._branches(keyword[1], keyword[2], kinds, depth + 1, loops))
        return parts, ""

    def _branches(self, keyword: str, text: str, kinds: Kinds, depth: int, loops: int) -> Action:
        key, item, inner = "", "", dict(kinds)
        if keyword == "range" and (head := _RANGE.fullmatch(text)):
            key, item, text = head.groups("")
        subject = parse(text, kinds)
        if keyword == "range":
            if subject.kind not in ("list", "map"):
                raise ValueError(f"<<range {text[:40]}>> needs .{MAP_FIELD} or .{LIST_FIELD}")
            inner |= {key: "text" if subject.kind == "map" else "number", item: "text", ".": "text"}
        elif keyword == "with":
            inner["."] = subject.kind
        body, last = self._block(inner, depth, loops + (keyword == "range"))
        otherwise: Parts = []
        if chained := re.fullmatch(rf"else\s+{keyword}\b(.*)", last, re.DOTALL) if keyword != "range" else None:
            otherwise, last = [self._branches(keyword, chained[1], kinds, depth + 1, loops)], "end"
        elif last == "else":
            otherwise, last = self._block(kinds, depth, loops)
        if last != "end":
            raise ValueError(f"<<{keyword} {text[:40]}>> has no <<end>>")

        def write(scope: Scope) -> str:
            if not (value := subject.value(scope)):
                return _write(otherwise, scope.new_child())
            if keyword != "range":
                return _write(body, scope.new_child({".": value} if keyword == "with" else {}))
            pairs = sorted(value.items()) if subject.kind == "map" else enumerate(value)
            return "".join(_write(body, scope.new_child({key: at, item: each, ".": each})) for at, each in pairs)

        return Action(write)


def _pieces(text: str) -> Iterator[tuple[str, str | None]]:
    """Each literal, and the action after it."""
    position, trim_next = 0, False
    while True:
        start = text.find("<<", position)
        literal = text[position:] if start < 0 else text[position:start]
        literal = literal.lstrip(_SPACE) if trim_next else literal
        if start < 0:
            yield literal, None
            return
        if (end := text.find(">>", start + 2)) < 0:
            raise ValueError(f"{text[start : start + 30]!r} has no closing >>")
        inside, position = text[start + 2 : end], end + 2
        trim_last = len(inside) > 1 and inside[0] == "-" and inside[1] in _SPACE
        trim_next = len(inside) > 1 and inside[-1] == "-" and inside[-2] in _SPACE
        yield (
            literal.rstrip(_SPACE) if trim_last else literal,
            inside[trim_last : len(inside) - trim_next].strip(_SPACE),
        )


def _simple(text: str, kinds: Kinds) -> Action:
    """An action that prints a value or sets a variable."""
    if not (assignment := _ASSIGNMENT.fullmatch(text)):
        return _printing(parse(text, kinds), text)
    name, declares, given = assignment[1], assignment[2] == ":=", parse(assignment[3], kinds)
    if not declares and kinds.get(name) != given.kind:
        raise ValueError(f"<<{text[:40]}>> needs a variable that := has given a value of the same type")
    kinds[name] = given.kind

    def write(scope: Scope) -> str:
        holder = next(each for each in scope.maps if declares or name in each)
        holder[name] = given.value(scope)
        return ""

    return Action(write)


def _printing(found: Expression, text: str) -> Action:
    if found.kind == "map":
        raise ValueError(f'.{MAP_FIELD} needs a label, as in <<index .{MAP_FIELD} "namespace">>')
    if found.kind == "mixed":
        raise ValueError(f"<<{text[:40]}>> has no one type, so it can only be a condition")

    def write(scope: Scope) -> str:
        value = found.value(scope)
        if found.kind == "list":
            return f"[{' '.join(value)}]"
        return str(value).lower() if found.kind == "switch" else str(value)

    return Action(write, match[1] if (match := re.fullmatch(r"\$?\.(\w+)", text)) else "")


def _write(parts: Parts, scope: Scope) -> str:
    return "".join([part if isinstance(part, str) else part.write(scope) for part in parts])
