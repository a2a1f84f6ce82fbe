"""Lag read in this process, for the command line."""

import asyncio
import time
from typing import Any

from metrics_adapter.sources.kafka.model import Access, Credentials, Outcome, Query, Report, Unknown
from metrics_adapter.sources.kafka.sweeper import Sweeper
from weir_core.errors import TransientError

Partitions = list[dict[str, Any]]


async def read_lag(access: Access, credentials: Credentials, query: Query, window: float) -> dict[str, Any]:
    """Sweep twice, `window` seconds apart, for the rates; with 0, once. Any address is allowed. Raises WeirError."""
    outcomes: asyncio.Queue[tuple[float, Outcome | None]] = asyncio.Queue()
    sweeper = Sweeper(access, None, credentials, lambda _, began, outcome: outcomes.put_nowait((began, outcome)))

    async def sweep() -> tuple[float, Report, Partitions]:
        sweeper.watch(0, query, 3600)
        began, outcome = await outcomes.get()
        if isinstance(outcome, Unknown):
            raise TransientError(outcome.reason, outcome.message)
        assert outcome, "a watch's first outcome is always sent"
        partitions = sweeper.partitions(0)
        sweeper.unwatch(0)
        return began, outcome, partitions

    try:
        began, report, partitions = await sweep()
        rates = {}
        if window:
            await asyncio.sleep(window)
            earlier_began, earlier = began, partitions
            began, report, partitions = await sweep()
            rates = _add_rates(earlier, partitions, began - earlier_began)
    finally:
        sweeper.close()
    age = {} if report.oldest is None else {"oldestRecordAgeSeconds": round(max(0.0, time.time() - report.oldest), 1)}
    return {
        "group": query.group,
        "lag": sum(lag for _, lag in report.topics),
        **report.details,
        **rates,
        **age,
        "notes": [{"reason": reason, "message": message} for reason, message in report.notes],
        "partitions": partitions,
    }


def _add_rates(earlier: Partitions, later: Partitions, seconds: float) -> dict[str, float]:
    """Give each of `later` its rates, and return the totals."""
    before = {(row["topic"], row["partition"]): row for row in earlier}
    totals = {"arrivalRate": 0.0, "consumptionRate": 0.0}
    for row in later:
        old = before.get((row["topic"], row["partition"]), row)
        consumed = 0 if None in (old["committed"], row["committed"]) else row["committed"] - old["committed"]
        for name, count in (("arrivalRate", row["end"] - old["end"]), ("consumptionRate", consumed)):
            row[name] = round(max(0, count) / seconds, 3)
            totals[name] = round(totals[name] + row[name], 3)
    return totals
