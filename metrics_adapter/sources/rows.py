"""One number from an answer that is a table."""

from collections.abc import Mapping, Sequence

from metrics_adapter.sources.base import Failure, Result, Sample
from metrics_adapter.sources.rest import no_data
from weir_core.sources.rows import RowsQuery

Row = Mapping[str, object]


def one_number(rows: Sequence[Row], query: RowsQuery, started: float) -> Result:
    """Numbers are floats. The caller leaves out the columns that only say when."""
    if not rows:
        return no_data(query.on_empty, started, "the query gives no rows")
    if len(rows) > 1 and query.row == "Only":
        return Failure("WrongResultType", "the query gives several rows; aggregate them, or set row")
    row = rows[-1 if query.row == "Last" else 0]
    if query.column and query.column not in row:
        return Failure("WrongResultType", f"the query gives no column {query.column}")
    cells = [row[query.column]] if query.column else list(row.values())
    numbers = [cell for cell in cells if isinstance(cell, float)]
    if len(numbers) > 1:
        return Failure("WrongResultType", "the query gives several numbers in a row; set column")
    if numbers:
        return Sample(numbers[0], started)
    if None in cells:
        return no_data(query.on_empty, started, "the query gives null")
    return Failure("WrongResultType", "the query gives a value that is not a number")
