"""The part of Go's text/template that rules use: fields, `index`, comments and trim markers, between << and >>."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

Value = str | Sequence[str] | Mapping[str, str]

MAP_FIELD = "LabelValuesByName"
LIST_FIELD = "GroupBySlice"

_SPACE = " \t\r\n"
_FIELD = re.compile(r"\$?\.(\w+)(?:\.(\w+))?")
_INDEX = re.compile(r'index\s+\$?\.(\w+)\s+(?:"([^"\\\n]*)"|`([^`]*)`|([0-9]{1,3}))')
_COMMENT = re.compile(r"/\*.*\*/", re.DOTALL)


class Action(NamedTuple):
    field: str
    key: str | int | None = None


class Template:
    def __init__(self, text: str, fields: Collection[str]) -> None:
        """Raises ValueError for anything past the subset, and for a field that is not among `fields`."""
        self.parts: list[str | Action] = []
        position, trim_next = 0, False
        while True:
            start = text.find("<<", position)
            literal = text[position:] if start < 0 else text[position:start]
            literal = literal.lstrip(_SPACE) if trim_next else literal
            if start < 0:
                self.parts.append(literal)
                return
            end = text.find(">>", start + 2)
            if end < 0:
                raise ValueError(f"{text[start : start + 30]!r} has no closing >>")
            inside, position = text[start + 2 : end], end + 2
            trim_last = len(inside) > 1 and inside[0] == "-" and inside[1] in _SPACE
            trim_next = len(inside) > 1 and inside[-1] == "-" and inside[-2] in _SPACE
            self.parts.append(literal.rstrip(_SPACE) if trim_last else literal)
            inside = inside[trim_last : len(inside) - trim_next].strip(_SPACE)
            if not _COMMENT.fullmatch(inside):
                self.parts.append(_action(inside, fields))

    @property
    def actions(self) -> list[Action]:
        return [part for part in self.parts if isinstance(part, Action)]

    def render(self, values: Mapping[str, Value]) -> str:
        return "".join(part if isinstance(part, str) else _text(values[part.field], part.key) for part in self.parts)


def _action(text: str, fields: Collection[str]) -> Action:
    if match := _FIELD.fullmatch(text):
        action = Action(match[1], match[2])
    elif match := _INDEX.fullmatch(text):
        action = Action(match[1], int(match[4]) if match[4] else match[2] or match[3] or "")
    else:
        raise ValueError(f'<<{text[:40]}>> is not supported: only fields and `index .{MAP_FIELD} "label"` are')
    if action.field not in fields:
        close = get_close_matches(action.field, fields, 1)
        cure = f"did you mean .{close[0]}?" if close else f"there are .{', .'.join(fields)}"
        raise ValueError(f"there is no field .{action.field[:40]}; {cure}")
    if action.field == MAP_FIELD and not isinstance(action.key, str):
        raise ValueError(f'.{MAP_FIELD} needs a label, as in <<index .{MAP_FIELD} "namespace">>')
    if action.field != MAP_FIELD and action.key is not None and (action.field, type(action.key)) != (LIST_FIELD, int):
        raise ValueError(f".{action.field} has no part {action.key!r}")
    return action


def _text(value: Value, key: str | int | None) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return value.get(str(key), "")
    return "".join(value[key : key + 1]) if isinstance(key, int) else f"[{' '.join(value)}]"
