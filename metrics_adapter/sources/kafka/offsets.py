"""The log starts and ends of one sweep, read from each leader."""

import math
import time
from collections import defaultdict

from metrics_adapter.sources.kafka import faults, protocol
from metrics_adapter.sources.kafka.cluster import Cluster, Topic, due
from metrics_adapter.sources.kafka.model import Address
from weir_core.errors import WeirError


def _starts_period(topics: int) -> float:
    return 6.0 if topics < 200 else 12.0


class Logs:
    """One topic in one sweep. An offset is -1 until it is read."""

    __slots__ = ("addresses", "faults", "need_stable", "need_starts", "previous", "stable", "topic", "watermarks")

    def __init__(self, topic: Topic, cluster: Cluster, now: float) -> None:
        self.topic = topic
        self.addresses = [cluster.brokers.get(leader) for leader in topic.info.leaders]
        self.watermarks = [-1] * len(self.addresses)
        self.stable = self.watermarks.copy()
        self.previous = topic.ends.copy()
        self.need_stable = False
        self.need_starts = due(topic.starts_read_at, _starts_period(len(cluster.topics)), now) or -1 in topic.starts
        self.faults: dict[int, WeirError] = {}

    def fail(self, partition: int, error: WeirError) -> None:
        self.faults[partition] = error
        self.topic.suspect = True


def by_leader(logs: dict[str, Logs]) -> dict[Address, dict[str, list[int]]]:
    plan: dict[Address, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    now = time.monotonic()
    for name, log in logs.items():
        if log.need_starts:
            log.topic.starts_read_at = now
        for partition, address in enumerate(log.addresses):
            if address:
                plan[address][name].append(partition)
            else:
                log.fail(partition, faults.partition_fault(faults.LEADER_NOT_AVAILABLE, name, partition))
    return plan


async def read_offsets(cluster: Cluster, address: Address, wanted: dict[str, list[int]], logs: dict[str, Logs]) -> None:
    """Leave each of one leader's partitions with its offsets or a fault."""

    async def read(names: list[str], which: int, stable: bool = False) -> None:
        if not names:
            return
        answer = await link.ask(protocol.offsets({name: wanted[name] for name in names}, which, stable))
        for name in names:
            log = logs[name]
            into = log.topic.starts if which == protocol.LOG_START else log.stable if stable else log.watermarks
            found = answer.get(name, {})
            for partition in wanted[name]:
                code, offset = found.get(partition, (faults.LEADER_NOT_AVAILABLE, -1))
                if code or offset < 0:
                    log.fail(partition, faults.partition_fault(code, name, partition))
                else:
                    into[partition] = offset

    try:
        link = cluster.link(address)
        # In this order a start is never past its end, and records that arrive meanwhile never look held back.
        await read([name for name in wanted if logs[name].need_starts], protocol.LOG_START)
        await read(list(wanted), protocol.LOG_END)
        await read([name for name in wanted if logs[name].need_stable], protocol.LOG_END, stable=True)
        await read([name for name in wanted if _note_ends(logs[name], wanted[name])], protocol.LOG_START)
    except WeirError as error:
        for name, partitions in wanted.items():
            for partition in partitions:
                logs[name].fail(partition, error)


def _note_ends(log: Logs, partitions: list[int]) -> bool:
    """Remember the ends. True if one fell: the log was truncated or recreated, and nothing known of it holds."""
    topic, fell = log.topic, False
    for partition in partitions:
        if (end := log.watermarks[partition]) >= 0:
            fell = fell or end < log.previous[partition]
            topic.ends[partition] = end
    if fell:
        topic.suspect, topic.starts_read_at = True, -math.inf
        for scans in topic.scans:
            scans.clear()
    return fell
