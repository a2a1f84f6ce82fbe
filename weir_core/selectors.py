"""Label and field selectors in their text form, with the grammar of Kubernetes' apimachinery."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

MAX_SELECTOR_LENGTH = 8192

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]

_TOKEN = re.compile(r"!=|==|[!=(),<>]|[^ \t\r\n!=(),<>]+")
_SYMBOLS = frozenset({"!=", "==", "!", "=", "(", ")", ",", "<", ">"})
_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_PREFIX = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_FIELD_TERM = re.compile(r"\s*(metadata\.name(?:space)?)\s*(!=|==?)\s*([-a-z0-9.]+)\s*")
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
_OPERATORS: dict[str, Operator] = {
    "=": "In",
    "==": "In",
    "in": "In",
    "!=": "NotIn",
    "notin": "NotIn",
    ">": "Gt",
    "<": "Lt",
}


@dataclass(frozen=True, slots=True)
class Requirement:
    key: str
    operator: Operator
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        label = labels.get(self.key)
        match self.operator:
            case "In":
                return label in self.values
            case "NotIn":
                return label not in self.values
            case "Exists":
                return label is not None
            case "DoesNotExist":
                return label is None
        if label is None or not _is_int64(label):
            return False
        return int(label) > int(self.values[0]) if self.operator == "Gt" else int(label) < int(self.values[0])

    def __str__(self) -> str:
        values = ",".join(self.values)
        single = len(self.values) == 1
        return {
            "In": f"{self.key}={values}" if single else f"{self.key} in ({values})",
            "NotIn": f"{self.key}!={values}" if single else f"{self.key} notin ({values})",
            "Exists": self.key,
            "DoesNotExist": f"!{self.key}",
            "Gt": f"{self.key}>{values}",
            "Lt": f"{self.key}<{values}",
        }[self.operator]


@dataclass(frozen=True, slots=True)
class Selector:
    requirements: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self.requirements)

    def to_json(self) -> dict[str, Any] | None:
        """The structured form, or None when empty. It has no way to say `>` or `<`, so those are left out."""
        terms = [
            {"key": term.key, "operator": term.operator} | ({"values": list(term.values)} if term.values else {})
            for term in self.requirements
            if term.operator not in ("Gt", "Lt")
        ]
        return {"matchExpressions": terms} if terms else None

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


def parse_field_selector(text: str) -> Selector:
    """As far as the API server takes one for a custom resource. Its keys are the fields' paths. Raises ValueError."""
    terms = [_FIELD_TERM.fullmatch(term) for term in text.split(",") if text.strip()]
    if not all(terms):
        raise ValueError("takes only metadata.name and metadata.namespace, each with = or != and a name")
    return Selector(tuple(Requirement(term[1], _OPERATORS[term[2]], (term[3],)) for term in terms if term))


def parse_selector(text: str) -> Selector:
    """Parse `text`, or raise ValueError. Empty text selects everything."""
    if len(text) > MAX_SELECTOR_LENGTH:
        raise ValueError(f"the selector is over the limit of {MAX_SELECTOR_LENGTH} characters")
    tokens = _TOKEN.findall(text)[::-1]
    requirements = []
    while tokens:
        requirements.append(_requirement(tokens))
        if tokens:
            _expect(tokens, ",")
            if not tokens:
                raise ValueError("a requirement must follow the last comma")
    return Selector(tuple(sorted(requirements, key=lambda requirement: requirement.key)))


def _requirement(tokens: list[str]) -> Requirement:
    """Take one requirement off the end of `tokens`, which are in reverse order."""
    if tokens[-1] == "!":
        tokens.pop()
        return Requirement(_key(tokens), "DoesNotExist")
    key = _key(tokens)
    if not tokens or tokens[-1] == ",":
        return Requirement(key, "Exists")
    word = tokens.pop()
    if word not in _OPERATORS:
        raise ValueError(f"expected one of =, ==, !=, in, notin, > and < after {key!r}, found {word[:70]!r}")
    if word in ("in", "notin"):
        _expect(tokens, "(")
        values = {_value(tokens)}
        while tokens and tokens[-1] == ",":
            tokens.pop()
            values.add(_value(tokens))
        _expect(tokens, ")")
        return Requirement(key, _OPERATORS[word], tuple(sorted(values)))
    value = _value(tokens)
    if word in "<>" and not _is_int64(value):
        raise ValueError(f"{word} needs an integer, found {value!r}")
    return Requirement(key, _OPERATORS[word], (value,))


def _key(tokens: list[str]) -> str:
    return check_label_key(tokens.pop() if tokens else "")


def check_label_key(key: str) -> str:
    prefix, slash, name = key.rpartition("/")
    if not _NAME.fullmatch(name) or (slash and not (len(prefix) <= 253 and _PREFIX.fullmatch(prefix))):
        raise ValueError(f"{key[:70]!r} is not a label key")
    return key


def _value(tokens: list[str]) -> str:
    if not tokens or tokens[-1] in _SYMBOLS:
        return ""
    value = tokens.pop()
    if not _NAME.fullmatch(value):
        raise ValueError(
            f"{value[:70]!r} is not a label value: at most 63 letters, digits, '-', '_' and '.', "
            "with a letter or digit at each end"
        )
    return value


def _expect(tokens: list[str], symbol: str) -> None:
    found = tokens.pop() if tokens else ""
    if found != symbol:
        raise ValueError(f"expected {symbol!r}, found {repr(found[:70]) if found else 'the end'}")


def _is_int64(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text)) and -(2**63) <= int(text) < 2**63
