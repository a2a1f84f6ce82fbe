"""What stands inside a template's action. Types are checked as it is read, so one that loads also runs."""

import json
import operator
import re
from collections import ChainMap, deque
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

MAP_FIELD = "LabelValuesByName"
LIST_FIELD = "GroupBySlice"

Kind = Literal["text", "number", "switch", "list", "map", "mixed"]
Kinds = dict[str, Kind]
Scope = ChainMap[str, Any]
"""Both are by name: `$.Series` for a field, `$x` for a variable, and `.` within a range or a with."""

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|`[^`]*`|[()]|[^\s()]+')
_REFERENCE = re.compile(r"(\$\w+|\$?\.\w+|\.$)(?:\.(\w+))?")
_ORDERS = {"ne": operator.ne, "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
_FUNCTIONS = ("and", "or", "not", "len", "index", "eq", *_ORDERS)
_MOST_TOKENS = 100


class Expression(NamedTuple):
    kind: Kind
    value: Callable[[Scope], Any]


def field_kinds(fields: Collection[str]) -> Kinds:
    return {f"$.{name}": "map" if name == MAP_FIELD else "list" if name == LIST_FIELD else "text" for name in fields}


def parse(text: str, kinds: Kinds) -> Expression:
    """Raises ValueError."""
    tokens = deque(_TOKEN.findall(text))
    if len(tokens) > _MOST_TOKENS:
        raise ValueError(f"an action has over {_MOST_TOKENS} words, the limit")
    found = _command(tokens, kinds)
    if tokens:
        raise ValueError(f"<<{text[:40]}>> has a ) too many")
    return found


def _command(tokens: deque[str], kinds: Kinds) -> Expression:
    function = tokens.popleft() if tokens and tokens[0] in _FUNCTIONS else ""
    arguments = []
    while tokens and tokens[0] != ")":
        if (token := tokens.popleft()) != "(":
            arguments.append(_operand(token, kinds))
            continue
        arguments.append(_command(tokens, kinds))
        if not tokens:
            raise ValueError("an action has a ( that is not closed")
        tokens.popleft()
    if not function and len(arguments) != 1:
        raise ValueError("an action needs one value, or a function and its arguments")
    return _call(function, arguments) if function else arguments[0]


def _operand(token: str, kinds: Kinds) -> Expression:
    if re.fullmatch(r'true|false|0|[1-9][0-9]{0,8}|`[^`]*`|"([^"\\]|\\["\\nt])*"', token):
        constant = token[1:-1] if token[0] == "`" else json.loads(token, strict=False)
        return Expression("text" if token[0] in '`"' else "number" if token.isdigit() else "switch", lambda _: constant)
    if not (match := _REFERENCE.fullmatch(token)):
        raise ValueError(f"{token[:40]} is not supported; the functions are {', '.join(_FUNCTIONS)}, and no pipes")
    name, key = match.groups()
    if name[0] == "." and name != ".":
        if kinds.get(".") == "map" and not key:
            name, key = ".", name[1:]
        elif "." in kinds:
            raise ValueError(f"within a range or a with, write ${token[:40]}")
        else:
            name = f"${name}"
    if name not in kinds:
        fields = [each[1:] for each in kinds if each.startswith("$.")]
        close = get_close_matches(name[1:], fields, 1)
        cure = f"did you mean {close[0]}?" if close else f"there are {', '.join(fields)}"
        raise ValueError(f"there is no field or variable {token[:40]}; {cure}")
    found = Expression(kinds[name], operator.itemgetter(name))
    if key and found.kind != "map":
        raise ValueError(f"{match[1][:40]} has no part {key[:40]!r}")
    return _call("index", [found, Expression("text", lambda _: key)]) if key else found


def _call(function: str, arguments: list[Expression]) -> Expression:
    kinds, values = [each.kind for each in arguments], [each.value for each in arguments]
    alike = len(set(kinds)) == 1
    match function, kinds:
        case "and" | "or", [first, *_]:

            def deciding(scope: Scope) -> Any:
                results = [value(scope) for value in values]
                return next((each for each in results if bool(each) == (function == "or")), results[-1])

            return Expression(first if alike else "mixed", deciding)
        case "not", [_]:
            return Expression("switch", lambda scope: not values[0](scope))
        case "len", ["text" | "list" | "map"]:
            return Expression("number", lambda scope: len(values[0](scope)))
        case "index", ["map", "text"]:
            return Expression("text", lambda scope: values[0](scope).get(values[1](scope), ""))
        case "index", ["list", "number"]:
            return Expression("text", lambda scope: "".join(values[0](scope)[values[1](scope) :][:1]))
        case "eq", ["text" | "number" | "switch", _, *_] if alike:
            return Expression("switch", lambda scope: values[0](scope) in [value(scope) for value in values[1:]])
        case _, ["text" | "number" | "switch", _] if alike and function in _ORDERS:
            return Expression("switch", lambda scope: _ORDERS[function](values[0](scope), values[1](scope)))
    raise ValueError(f"{function} cannot take {', '.join(kinds) or 'no arguments'}")
