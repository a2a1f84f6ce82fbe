"""Graphite's render API."""

from typing import Annotated, Literal

from weir_core.resources.access import HttpSystem
from weir_core.resources.base import Duration, Field, Model, Rule

LONGEST_WINDOW = 7 * 86_400


class GraphiteSystem(HttpSystem):
    """Its URL is the one that `/render` is under."""


class GraphiteQuery(Model):
    query: Annotated[str, Field(min_length=1, max_length=4096)]
    """A Graphite target that gives one series."""
    window: Duration | None = None
    """How far back to look for a point that is not null: 5m by default, from 1s to 168h."""
    max_age: Duration | None = None
    """A point whose step ended longer ago than this is stale. By default any point in the window counts."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What no series, only nulls or a stale point means."""

    rules = (
        Rule(
            "must be between 1s and 168h",
            None,
            lambda query: query.window is None or 1 <= query.window <= LONGEST_WINDOW,
            "window",
        ),
        Rule("must be at least 1s", None, lambda query: query.max_age is None or query.max_age >= 1, "maxAge"),
    )
