"""What the queries share whose answer is a table."""

from typing import Annotated, Literal

from weir_core.resources.base import Field
from weir_core.resources.declaration import Query


class RowsQuery(Query):
    column: Annotated[str, Field(min_length=1, max_length=255)] | None = None
    """The column to read, if several hold numbers."""
    row: Literal["Only", "First", "Last"] = "Only"
    """The row to read. By default, several are an error."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What null, or no rows, means."""
