"""What a pass finds, and how that becomes an object's conditions. Pure."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from weir_core.resources.status import Condition
from weir_core.text import printable


class Cause(NamedTuple):
    reason: str
    message: str


class Finding(NamedTuple):
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str


def merged(old: tuple[Condition, ...], findings: dict[str, Finding], generation: int, now: float) -> list[Condition]:
    since = {(condition.type, condition.status): condition.last_transition_time for condition in old}
    return [
        Condition(
            type=kind,
            status=status,
            reason=reason,
            message=printable(message)[:2000],
            last_transition_time=since.get((kind, status), int(now)),
            observed_generation=generation,
        )
        for kind, (status, reason, message) in findings.items()
    ]


def findings_of(conditions: Iterable[Condition]) -> dict[str, Finding]:
    return {each.type: Finding(each.status, each.reason, each.message) for each in conditions}
