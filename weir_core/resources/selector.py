"""Kubernetes' structured label selector."""

from typing import Annotated, Literal

from weir_core.resources.base import Field, Model, Rule
from weir_core.selectors import Requirement, Selector


class LabelRequirement(Model):
    key: Annotated[str, Field(min_length=1, max_length=317)]
    """The label's key."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How the label relates to `values`."""
    values: Annotated[tuple[Annotated[str, Field(max_length=63)], ...], Field(max_length=256)] = ()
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
    match_labels: dict[str, str] | None = None
    """Labels that must have these values."""
    match_expressions: Annotated[tuple[LabelRequirement, ...], Field(max_length=64)] | None = None
    """Further requirements, all of which must hold."""

    def compile(self) -> Selector:
        equalities = [Requirement(key, "In", (value,)) for key, value in (self.match_labels or {}).items()]
        others = [Requirement(term.key, term.operator, term.values) for term in self.match_expressions or ()]
        return Selector((*equalities, *others))
