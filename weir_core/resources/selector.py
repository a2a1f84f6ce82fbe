"""Kubernetes' structured label selector."""

import re
from typing import Annotated, Literal

from weir_core.resources.base import Field, FieldError, Model, Rule
from weir_core.selectors import Requirement, Selector

_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?"
_KEY = rf"^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?{_NAME}$"
LabelKey = Annotated[str, Field(pattern=_KEY, max_length=317)]
LabelValue = Annotated[str, Field(pattern=rf"^({_NAME})?$", max_length=63)]


class LabelRequirement(Model):
    key: LabelKey
    """The label's key."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How the label relates to `values`."""
    values: Annotated[tuple[LabelValue, ...], Field(max_length=256)] = ()
    """Needed by In and NotIn."""

    rules = (
        Rule(
            "In and NotIn need values; Exists and DoesNotExist take none",
            "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            lambda term: (term.operator in ("In", "NotIn")) == bool(term.values),
            "values",
        ),
    )


class LabelSelector(Model):
    match_labels: dict[str, LabelValue] | None = None
    """Labels that must have these values."""
    match_expressions: Annotated[tuple[LabelRequirement, ...], Field(max_length=64)] | None = None
    """Further requirements, all of which must hold."""

    def check(self) -> None:
        if not all(re.fullmatch(_KEY, key) for key in self.match_labels or ()):
            raise FieldError("matchLabels", "a key is not a label key")

    def compile(self) -> Selector:
        equalities = [Requirement(key, "In", (value,)) for key, value in (self.match_labels or {}).items()]
        others = [Requirement(term.key, term.operator, term.values) for term in self.match_expressions or ()]
        return Selector((*equalities, *others))
