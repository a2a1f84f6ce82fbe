"""KEDA's `graphite` trigger."""

import re

from weir_core.duration import format_duration
from weir_core.sources.graphite import LONGEST_WINDOW
from weir_core.sources.keda.logins import http_system, user_and_password
from weir_core.sources.keda.trigger import AUTH, Mapped, Remark, Trigger

# Graphite knows a unit by how it starts.
_UNITS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PART = rf"([0-9]{{1,9}})({'|'.join(_UNITS)})[a-z]*"


def map_trigger(trigger: Trigger) -> Mapped:
    system = http_system(trigger, "serverAddress")
    if trigger.find("username", order=AUTH) and "basicAuth" not in system:  # KEDA sends it with no authMode too
        system["basicAuth"] = user_and_password(trigger)
    query = {"query": trigger.required("query"), "window": format_duration(_window(trigger))}
    note = "a query that gives no series is unknown, where KEDA reads 0; onEmpty: Zero makes it 0, and nulls too"
    trigger.remarks.append(Remark(None, note, False))
    threshold = trigger.number("threshold", default=100)
    return Mapped("graphite", system, query, threshold, trigger.number("activationThreshold"))


def _window(trigger: Trigger) -> int:
    text = re.sub("[ _,]", "", trigger.required("queryTime").lower())
    if not re.fullmatch(rf"(now)?-({_PART})+", text):
        trigger.refuse("queryTime", "must be a time before now in seconds, minutes, hours or days, like -10min")
    seconds = sum(int(count) * _UNITS[unit] for count, unit in re.findall(_PART, text))
    if not 1 <= seconds <= LONGEST_WINDOW:
        trigger.refuse("queryTime", "must be between a second and a week before now")
    return seconds
