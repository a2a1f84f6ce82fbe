"""The size of a Redis key, or what a consumer group has left of a stream."""

import asyncio
import re
import time
from dataclasses import replace
from types import ModuleType
from typing import TYPE_CHECKING, Any

from metrics_adapter.sources.base import Driver, Failure, Note, Result, Sample
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.redis.replies import Access, Address, expect, fields_of, find_group
from metrics_adapter.sources.redis.unread import MAX_COUNTED, Call, count_unread
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.logins.oauth import without_newline
from weir_core.net.resolving import split_address
from weir_core.resources.access import HOST_PORT_PATTERN
from weir_core.sources.redis import MAX_ADDRESSES, MeteredRedisQuery, RedisQuery, RedisSentinel, RedisSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.redis.topology import Topology

_LENGTH_COMMANDS = {b"list": "LLEN", b"set": "SCARD", b"zset": "ZCARD", b"hash": "HLEN", b"stream": "XLEN"}
_POPPED = (b"list", b"set", b"zset")
"""A worker takes an item out of these when it begins. It deletes from a hash or a stream when it is done."""
_NO_GROUP = Note("GroupNotFound", "the stream has no such group; check consumerGroup, and that its consumers start")
"""As for Kafka, it makes the signal unknown unless the workload is at zero."""
_NO_GROUP_YET = Note("NoGroupYet", "the stream is empty, and has no such group yet")


async def measure(call: Call, query: RedisQuery, started: float) -> Result:
    key, name = query.key, query.consumer_group
    kind = expect(bytes, await call("TYPE", key))
    if name is None:
        if kind == b"none":  # Redis deletes a collection with its last element
            return Sample(0, started, tally=Tally(0), hides_in_flight=True)
        if kind not in _LENGTH_COMMANDS:
            return Failure("WrongKeyType", "the key is not a list, a set, a sorted set, a hash or a stream")
        length, popped = expect(int, await call(_LENGTH_COMMANDS[kind], key)), kind in _POPPED
        return Sample(length, started, tally=Tally(length, mixed=not popped), hides_in_flight=popped)
    if kind not in (b"stream", b"none"):
        return Failure("WrongKeyType", "the key is not a stream, so it has no consumer group")
    group = find_group(await call("XINFO", "GROUPS", key), name) if kind == b"stream" else None
    if group is None:  # consumers make their group, so it may be missing for as long as they are at zero
        length = expect(int, await call("XLEN", key))
        if query.count == "Pending":
            return Failure(*_NO_GROUP, awake=length > 0)
        tally = Tally(length, 0, arrived=0)
        if kind == b"stream" and isinstance(query, MeteredRedisQuery):
            tally = await _with_traffic(call, key, name, tally)
        return Sample(length, started, tally=tally, notes=(_NO_GROUP if length else _NO_GROUP_YET,))
    unread, at_least, notes = await count_unread(call, key, group, 1 if query.count == "Pending" else MAX_COUNTED)
    if query.count == "Pending":  # it is 0 while no consumer runs
        return Sample(group.pending, started, awake=unread > 0 or at_least, notes=notes, in_flight=group.pending)
    if at_least and not unread:
        return Failure("LagUnknown", f"Redis cannot tell the group's lag, and {notes[0].message}", awake=True)
    hides = query.count == "Lag"
    value = unread if hides else unread + group.pending
    tally = Tally(unread, group.pending)
    if isinstance(query, MeteredRedisQuery):
        tally = await _with_traffic(call, key, name, tally)
    sample = Sample(value, started, tally=tally, notes=notes, in_flight=group.pending, hides_in_flight=hides)
    return replace(sample, at_least=at_least)


async def _with_traffic(call: Call, key: str, group: str, tally: Tally) -> Tally:
    """Before Redis 7, a stream does not count its entries. Raises TransientError."""
    try:
        added = fields_of(await call("XINFO", "STREAM", key)).get(b"entries-added")
        consumers = expect(list, await call("XINFO", "CONSUMERS", key, group)) if tally.held else []
    except TransientError as error:
        if error.reason != "AccessDenied":
            raise
        raise TransientError(error.reason, "for maxDelay, allow the user +xinfo|stream and +xinfo|consumers") from None
    holders = tuple(
        (expect(int, fields.get(b"idle")) / 1000, held)
        for fields in map(fields_of, consumers)
        if (held := expect(int, fields.get(b"pending")))
    )
    return tally._replace(arrived=None if added is None else expect(int, added), holders=holders)


def _addresses(endpoint: Endpoint, system: RedisSystem) -> list[Address]:
    texts = system.addresses or (endpoint.optional_text(system.addresses_from) or "").replace(",", " ").split()
    most = MAX_ADDRESSES if system.cluster or system.sentinel else 1
    if not 0 < len(texts) <= most or not all(re.fullmatch(HOST_PORT_PATTERN, text) for text in texts):
        wanted = f"1 to {most} of HOST:PORT, separated by commas" if most > 1 else "one HOST:PORT"
        raise WaitingError("InvalidConnection", f"addressesFrom must hold {wanted}")
    return [split_address(text) for text in texts]


def _access(endpoint: Endpoint, system: RedisSystem, login: RedisSystem | RedisSentinel, database: int) -> Access:
    user, password = (without_newline(endpoint.optional_text(it) or "") for it in (login.username, login.password))
    return Access(endpoint.tls_context(system.tls), user or None, password if user or password else None, database)


class RedisSource(PolledSource[RedisQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._system = system = endpoint.system(RedisSystem)
        self._addresses = _addresses(endpoint, system)
        self._access = _access(endpoint, system, system, system.database)
        self._sentinels_access = system.sentinel and _access(endpoint, system, system.sentinel, 0)
        self._library = Library("redis.topology", "redis-py", "redis")
        self._topology: Topology | None = None

    def _choose(self, module: ModuleType) -> Any:
        if sentinel := self._system.sentinel:
            return module.Sentinels(self._addresses, self._access, sentinel.master, self._sentinels_access)
        return (module.Cluster if self._system.cluster else module.Standalone)(self._addresses, self._access)

    async def read(self, query: RedisQuery, timeout: float) -> Result:
        module = await self._library.load()
        topology = self._topology = self._topology or self.own(self._choose(module))
        started = time.monotonic()

        async def call(*command: str) -> object:
            return await topology.call(query.key, command, started + timeout)

        async with asyncio.timeout(timeout):
            return await measure(call, query, started)


class RedisDriver(Driver[RedisQuery]):
    trial_query = RedisQuery(key="weir-doctor")
    harmless_in_trial = ("AccessDenied", "WrongKeyType")  # no ACL names that key

    def open(self, endpoint: Endpoint) -> RedisSource:
        return RedisSource(endpoint)
