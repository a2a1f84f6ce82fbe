"""From a request to PromQL. Whatever the request holds stays text."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from metrics_adapter.rules.expressions import LIST_FIELD, MAP_FIELD
from metrics_adapter.rules.template import Template
from metrics_adapter.status import StatusError
from weir_core.selectors import Requirement

FIELDS = ("Series", "LabelMatchers", "GroupBy", LIST_FIELD, MAP_FIELD)

_LABEL = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN = re.compile(r"[A-Za-z0-9_.:@-]*")
_METACHARACTER = re.compile(r"[\\.+*?()|\[\]{}^$]")


class _RawValues(Mapping[str, str]):
    """The template chooses the quotes around these and whether they are a pattern, so no escaping would be right."""

    def __init__(self, terms: Sequence[Requirement]) -> None:
        self._values = {term.key: term.values for term in terms}

    def __getitem__(self, label: str) -> str:
        values = self._values[label]
        if not all(map(_PLAIN.fullmatch, (*label.split("/"), *values))):
            raise StatusError(400, f"a value for {label} may hold only letters, digits and the characters _.:@-")
        return "|".join(values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def build(template: Template, series: str, terms: Sequence[Requirement], group_by: Sequence[str] = ()) -> str:
    """Of two terms for one label both are matchers, and the later is in `.LabelValuesByName`. Raises StatusError."""
    return template.render(
        {
            "Series": series,
            "LabelMatchers": ",".join(map(matcher, terms)),
            "GroupBy": ",".join(map(_label, group_by)),
            LIST_FIELD: group_by,
            MAP_FIELD: _RawValues(terms),
        }
    )


def matcher(term: Requirement) -> str:
    if term.operator in ("Gt", "Lt"):
        raise StatusError(400, f"{term}: Prometheus cannot select series with > or <")
    if len(term.values) > 1:
        operator = "=~" if term.operator == "In" else "!~"
        value = "|".join([_METACHARACTER.sub(r"\\\g<0>", each) for each in term.values])
    else:
        operator, value = "=" if term.operator in ("In", "DoesNotExist") else "!=", "".join(term.values)
    return f"{_label(term.key)}{operator}{json.dumps(value, ensure_ascii=False)}"


def _label(name: str) -> str:
    """Prometheus 3 takes any name in quotes."""
    return name if _LABEL.fullmatch(name) else json.dumps(name, ensure_ascii=False)
