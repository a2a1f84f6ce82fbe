"""The numbers behind a change of count. The summary list has none, so one Reading is fetched for each change."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from weir_core.kube.client import Kube
from weir_core.kube.kinds import READING, Document, Key

log = logging.getLogger(__name__)


class Measured(NamedTuple):
    """The winning signal, as a Change has it."""

    signal: str | None = None
    value: float | None = None
    target: float | None = None
    wish: int | None = None
    arrival_rate: float | None = None
    throughput: float | None = None
    delay: float | None = None


class Evidence(NamedTuple):
    winner: Measured = Measured()
    partition_limit: int | None = None
    limit: str | None = None
    """Why more replicas would not help the winner."""
    probe: bool = False
    unknown: str | None = None
    """A signal that has no value."""


async def fetch_evidence(kube: Kube, reading: Key, targets: Mapping[str, float]) -> Evidence:
    """Empty if the adapter gives none in time: the change is recorded all the same."""
    try:
        chosen = {"fieldSelector": f"metadata.name={reading.name}"}
        page = await kube.get(READING.path(reading.namespace), chosen)
        return evidence_of(page["items"][0], targets)
    except Exception as error:  # an answer that cannot be read is as good as none
        log.debug("reading %s for its history: %s", reading, error)
        return Evidence()


def evidence_of(reading: Document, targets: Mapping[str, float]) -> Evidence:
    """The largest wish within its own partitions wins. Among equals it is one that is awake, and then the first."""
    unknown = next((signal["name"] for signal in reading["signals"] if "error" in signal), None)
    wishing = [signal for signal in reading["signals"] if "wish" in signal]
    if not wishing:
        return Evidence(unknown=unknown)
    best = max(wishing, key=lambda each: (min(each["wish"], each.get("partitionLimit", each["wish"])), each["awake"]))
    winner = Measured(best["name"], best["value"], targets.get(best["name"]), best["wish"])
    if "maxDelaySeconds" in best:
        winner = winner._replace(
            target=best["maxDelaySeconds"],
            arrival_rate=_rounded(best.get("arrivalRate")),
            throughput=_rounded(best.get("replicaThroughput")),
            delay=best.get("delaySeconds"),
        )
    limit = next((note["reason"] for note in best.get("notes", ()) if note["reason"] == reading.get("limit")), None)
    return Evidence(winner, best.get("partitionLimit"), limit, "probeFrom" in best, unknown)


def _rounded(rate: float | None) -> float | None:
    return None if rate is None else float(f"{rate:.4g}")
