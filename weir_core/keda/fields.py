"""The objects that are imported, their fields, and what is said about them."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple, NoReturn

from weir_core.located import Fault, Located, did_you_mean
from weir_core.sources.keda.settings import RefusedError
from weir_core.text import printable

Level = Literal["note", "not carried over", "left out"]


@dataclass(frozen=True, eq=False)
class Item:
    located: Located
    group: str
    kind: str
    namespace: str
    """Empty if nothing names one."""
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"

    def __getitem__(self, key: str) -> "Field":
        return Field(self, (), self.located.value)[key]


@dataclass(frozen=True)
class Field:
    """A part of an Item, which need not exist. A getter raises RefusedError for a value of the wrong type."""

    item: Item
    path: tuple[str | int, ...]
    value: Any

    def __getitem__(self, key: str) -> "Field":
        return Field(self.item, (*self.path, key), self._mapping().get(key))

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def _mapping(self) -> dict[str, Any]:
        return self.value or {} if isinstance(self.value, dict | None) else self.refuse("must be a mapping")

    def entries(self) -> dict[str, "Field"]:
        return {key: self[key] for key, value in sorted(self._mapping().items()) if value is not None}

    def each(self) -> list["Field"]:
        if not isinstance(self.value, list | None):
            self.refuse("must be a list")
        return [Field(self.item, (*self.path, index), value) for index, value in enumerate(self.value or ())]

    def text(self, default: str = "") -> str:
        if isinstance(self.value, dict | list):
            self.refuse("must be text")
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return default if self.value is None else str(self.value).strip() or default

    def required(self) -> str:
        return self.text() or self.refuse("is missing")

    def choice(self, among: Collection[str], default: str | None = None) -> str:
        """Without a default it is required."""
        text = self.required() if default is None else self.text(default)
        return text if text in among else self.refuse(f"must be one of {', '.join(among)}")

    def integer(self, default: int | None = None) -> int:
        """Never negative. Without a default it is required."""
        if not self and default is not None:
            return default
        match = re.fullmatch(r"\+?([0-9]{1,9})(\.0*)?", self.required())
        return int(match[1]) if match else self.refuse("must be a whole number from 0 to 999999999")

    def flag(self) -> bool:
        text = self.text("false").lower()
        return text == "true" if text in ("true", "false") else self.refuse("must be true or false")

    def quantity(self) -> int | float | str:
        text = self.required()
        return number(Decimal(text)) if re.fullmatch(r"[0-9]{1,18}(\.[0-9]*)?|\.[0-9]+", text) else text

    def refuse(self, why: str) -> NoReturn:
        raise RefusedError(self, why)


def number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)


class Finding(NamedTuple):
    source: str
    line: int
    subject: str
    field: str
    level: Level
    message: str

    def __str__(self) -> str:
        where = f"{self.source}:{self.line}" if self.line else self.source
        return printable(": ".join(filter(None, (where, self.subject, self.field, self.level, self.message))))


class Report:
    def __init__(self, *, advice: bool = True) -> None:
        self._advice = advice
        self._findings: set[Finding] = set()

    def __iter__(self) -> Iterator[Finding]:
        return iter(sorted(self._findings))

    @property
    def whole(self) -> bool:
        return all(finding.level == "note" for finding in self._findings)

    def add(self, field: Field, level: Level, message: str) -> None:
        located, name = field.item.located, Fault(field.path, "").field
        self._findings.add(Finding(located.source, located.line_of(field.path), str(field.item), name, level, message))

    def note(self, field: Field, message: str) -> None:
        self.add(field, "note", message)

    def advise(self, field: Field, message: str) -> None:
        """A note that is only for whoever applies an import's output."""
        if self._advice:
            self.note(field, message)

    def lose(self, field: Field, message: str) -> None:
        self.add(field, "not carried over", message)

    def refuse(self, item: Item, refusal: RefusedError) -> None:
        field: Field = item["spec"] if refusal.place is None else refusal.place
        self.add(field, "left out", str(refusal) if field.item is item else f"{refusal} (needed by {item})")

    def others(self, field: Field, known: Iterable[str]) -> None:
        """Report each key of a mapping that is not one of `known`."""
        known = tuple(known)
        for key, entry in field.entries().items():
            if key not in known:
                self.lose(entry, f"Weir knows no such field{did_you_mean(key, known)}")
