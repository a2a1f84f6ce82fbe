"""Where one value is in a reply: the part of GJSON's paths that leads to one value, and Prometheus' selectors."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_KEY = r"(?:\\.|[^\\.|#*?@!(){}\[\]])(?:\\.|[^\\.|*?(){}\[\]])*"
_WORD = r'(?:\\.|[^\\.|#*?@!(){}\[\]=<>%"\s])+'
_QUOTED = r'"(?:\\.|[^\\"])*"'
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_STEP = re.compile(
    rf"#\( *(?P<field>{_WORD}(?:\.{_WORD})*)? *(?P<sign>[=!<>]=|[=<>]) *(?P<operand>{_QUOTED}|{_NUMBER}|true|false) *\)"
    rf"(?P<count>#\|#)?|(?P<length>#)|(?P<key>{_KEY})"
)
_LABEL = re.compile(rf"\s*([A-Za-z_][A-Za-z0-9_]*)\s*=\s*({_QUOTED}|'[^'\\]*')\s*(?:,\s*|$)")
_SELECTOR = re.compile(r"\s*([A-Za-z_:][A-Za-z0-9_:]*)\s*(?:\{(.*)\}\s*)?")
_SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PATH_SYNTAX = 'takes only keys and indexes joined by dots, # for a length, #(key=="x") and #(key=="x")#|#'
_SELECTOR_SYNTAX = 'must be a metric\'s name, optionally with labels that are equal to a text, like jobs{queue="a"}'


class Length(NamedTuple):
    pass


class Match(NamedTuple):
    """The first item of a list for which a comparison holds, or the count of them."""

    field: tuple[str, ...]
    sign: str
    operand: str
    counts: bool

    def holds(self, item: object) -> bool:
        """As in GJSON, the item's type decides how the operand is read."""
        value, compare = locate(item, self.field), _SIGNS[self.sign]
        if isinstance(value, bool):
            return compare(json.dumps(value), self.operand)
        if isinstance(value, int | float):
            return bool(re.fullmatch(_NUMBER, self.operand)) and compare(value, float(self.operand))
        return isinstance(value, str) and compare(value, self.operand)


Step = str | Length | Match


def escape_key(key: str) -> str:
    return re.sub(r"[\\.|#*?@!$(){}\[\]]", r"\\\g<0>", key)


def _unescape(key: str) -> str:
    return re.sub(r"\\(.)", r"\1", key)


def _unquote(text: str, syntax: str) -> str:
    try:
        return str(json.loads(text)) if text[0] == '"' else text.strip("'")
    except ValueError:
        raise ValueError(syntax) from None


def parse_path(text: str) -> tuple[Step, ...]:
    """Raises ValueError, which quotes nothing."""
    if text.startswith("$."):
        raise ValueError("is not JSONPath; leave out the $. at its start")
    steps: list[Step] = []
    at = 0
    while found := _STEP.match(text, at):
        if found["sign"]:
            field = tuple(map(_unescape, re.findall(_WORD, found["field"] or "")))
            steps.append(Match(field, found["sign"], _unquote(found["operand"], _PATH_SYNTAX), bool(found["count"])))
        else:
            steps.append(Length() if found["length"] else _unescape(found["key"]))
        at = found.end()
        if at == len(text):
            return tuple(steps)
        if text[at] not in ".|" or found["length"] or found["count"]:
            break
        at += 1
    raise ValueError(f"{_PATH_SYNTAX}; see character {at + 1}, and put \\ before one that is part of a key")


def locate(node: object, steps: tuple[Step, ...]) -> object:
    """None if nothing is there."""
    for step in steps:
        if isinstance(step, str) and isinstance(node, dict):
            node = node.get(step)
        elif not isinstance(node, list):
            return None
        elif isinstance(step, Length):
            node = len(node)
        elif isinstance(step, Match):
            node = sum(map(step.holds, node)) if step.counts else next(filter(step.holds, node), None)
        else:
            node = node[int(step)] if re.fullmatch("[0-9]{1,9}", step) and int(step) < len(node) else None
    return node


def parse_series(text: str) -> tuple[str, dict[str, str]]:
    """A metric's name, and the labels that its series must have. Raises ValueError, which quotes nothing."""
    if not (selector := _SELECTOR.fullmatch(text)):
        raise ValueError(_SELECTOR_SYNTAX)
    labels: dict[str, str] = {}
    rest = (selector[2] or "").strip()
    while rest:
        if not (label := _LABEL.match(rest)) or label[1] in labels:
            raise ValueError(_SELECTOR_SYNTAX)
        labels[label[1]], rest = _unquote(label[2], _SELECTOR_SYNTAX), rest[label.end() :]
    return selector[1], labels
