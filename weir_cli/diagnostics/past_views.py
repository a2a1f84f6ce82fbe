"""`weir history` and `weir explain --at` as people read them."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from weir_cli.diagnostics import changes
from weir_cli.diagnostics.changes import local_time
from weir_cli.diagnostics.views import as_text, change_in_words, new_table, number
from weir_core.duration import format_duration, parse_time
from weir_core.kube.kinds import Document


def history(found: Document) -> RenderableType:
    found = as_text(found)
    title = Text(changes.title(found), "bold")
    if not found["changes"]:
        return title
    table = new_table("TIME", "FROM", "TO", "REASON", "CAUSE")
    for column in table.columns[:-1]:
        column.no_wrap = True
    for each in found["changes"]:
        table.add_row(_when(each), str(each["from"]), str(each["to"]), each["reason"], each["cause"])
    plot = (Text(line, no_wrap=True, overflow="crop") for line in changes.plot(found["changes"]))
    return Group(title, "", *plot, "", table)


def moment(found: Document) -> RenderableType:
    found = as_text(found)
    at = parse_time(found["at"])
    count = f" was at {found['replicas']}" if found["replicas"] is not None else ""
    parts: list[RenderableType] = [
        Text(f"{found['namespace']}/{found['name']}{count} on {local_time(at)}.", "bold"),
        "",
    ]
    if change := found["lastChange"]:
        parts.append(Text(f"The count had last changed on {_when(change)}{change_in_words(change)}"))
    else:
        parts.append(Text("No earlier change of the count is on record."))
    if change := found["nextChange"]:
        parts.append(Text(f"It next changed on {_when(change)}{change_in_words(change)}"))
    if recorded := found["prometheus"]:
        return Group(*parts, "", *_recorded(recorded, at))
    return Group(*parts, Text(f"The signals of that moment are not known: {found['prometheusError']}."))


def _when(change: Document) -> str:
    return local_time(parse_time(change["time"]))


def _recorded(recorded: Document, at: float) -> Iterator[RenderableType]:
    age = f", {format_duration(at - parse_time(recorded['time']))} earlier" if recorded["time"] else ""
    counts = f"The count was {number(recorded['replicas'])}, with {number(recorded['readyReplicas'])} running."
    yield Text(f"From Prometheus' last sample{age}:")
    if recorded["readyReplicas"] is not None:
        yield Text(counts)
    if recorded["min"] is not None:
        granted = "" if recorded["granted"] is None else f" Within them, the signals asked for {recorded['granted']}."
        yield Text(f"The floor was {recorded['min']}, and the ceiling {number(recorded['max'])}.{granted}")
    signals = new_table("SIGNAL", "VALUE", "WISH", "ARRIVALS/S", "DELAY/MAX")
    for signal in recorded["signals"]:
        value = "unknown" if signal["value"] is None else number(signal["value"])
        signals.add_row(signal["name"], value, number(signal["wish"]), number(signal["arrivalRate"]), _delay(signal))
    conditions = new_table("CONDITION", "STATUS", "REASON")
    for each in recorded["conditions"]:
        conditions.add_row(each["type"], each["status"], each["reason"])
    for table in (signals, conditions):
        yield from ("", table) if table.row_count else ()


def _delay(signal: Document) -> str:
    if signal["maxDelaySeconds"] is None:
        return "-"
    delay = "unknown" if signal["delaySeconds"] is None else format_duration(signal["delaySeconds"])
    return f"{delay}/{format_duration(signal['maxDelaySeconds'])}"
