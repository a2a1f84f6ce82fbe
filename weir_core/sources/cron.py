"""The `cron` source. It has no Connection: the adapter looks at its own clock."""

from weir_core.resources.base import PositiveCount, Rule
from weir_core.resources.declaration import Declaration, Query
from weir_core.resources.policies import Cron, TimeZone


class CronQuery(Query):
    """A fixed value while a window of time is open, and else 0. It takes no `connectionRef`."""

    start: Cron
    """When the window opens, as a cron expression."""
    end: Cron
    """When it closes."""
    time_zone: TimeZone = "UTC"
    """The IANA time zone of both."""
    value: PositiveCount = 1
    """The value while it is open."""

    rules = (Rule("start and end must differ", None, lambda window: window.start != window.end, "end"),)


SOURCE = Declaration(system=None, query=CronQuery, tested_against="The adapter's own clock", refresh_interval=2.0)
