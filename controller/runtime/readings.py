"""The numbers behind a change of count. The summary list has none, so the Reading is fetched when they are needed."""

import logging
import math
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from weir_core.kube.client import Kube
from weir_core.kube.kinds import READING, Document, Key
from weir_core.resources.stored import Stored

_TIMEOUT = 4.0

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
        return evidence_of(await _fetch(kube, reading), targets)
    except Exception as error:  # an answer that cannot be read is as good as none
        log.debug("reading %s for its history: %s", reading, error)
        return Evidence()


async def fetch_work(kube: Kube, autoscaler: Stored[Any]) -> tuple[dict[str, float], float]:
    """Each pod's value of the `busy` signal, and when those were read. Without an answer, no pod has one."""
    asked = time.time()
    try:
        reading = await _fetch(kube, autoscaler.key, timeout=_TIMEOUT)
        if (reading["metadata"]["uid"], reading["metadata"]["generation"]) == (autoscaler.uid, autoscaler.generation):
            busy = reading["busy"]
            return {name: float(value) for name, value in busy["pods"].items()}, asked - busy["ageSeconds"]
    except Exception as error:  # as above
        log.debug("reading %s for its pods' work: %r", autoscaler.key, error)
    return {}, -math.inf


async def _fetch(kube: Kube, key: Key, **options: float) -> Document:
    page = await kube.get(READING.path(key.namespace), {"fieldSelector": f"metadata.name={key.name}"}, **options)
    reading: Document = page["items"][0]
    return reading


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
