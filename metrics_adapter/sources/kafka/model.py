"""The plain data that passes between the server and the child."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from metrics_adapter.sources.flow import Flow, Tally

Address = tuple[str, int]

Credentials = Callable[[], Awaitable[Mapping[str, str]]]
"""Gives the short-lived part of a login (an OAuth token, AWS keys) for each new connection. Raises WeirError."""


@dataclass(frozen=True)
class Access:
    """Where a cluster is, and how to log in."""

    servers: tuple[Address, ...]
    tls: tuple[str | None, str | None, str | None] | None = field(default=None, repr=False)
    """The PEM text of the CA, the certificate and the key. None is no TLS."""
    mechanism: str | None = None
    login: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The mechanism's lasting settings: `username` and `password`, `region`, or `service`."""
    extensions: Mapping[str, str] = field(default_factory=dict)


class Query(NamedTuple):
    group: str
    topics: tuple[str, ...] | None = None
    pattern: str | None = None
    partitions: str | None = None
    earliest: bool = False
    read_committed: bool = False
    metered: bool = False
    share: bool = False
    """`group` is a share group."""


class Report(NamedTuple):
    """A Sample without its time. Nothing in it moves with the clock, so at rest each equals the one before."""

    topics: tuple[tuple[str, int], ...]
    awake: bool
    flowing: bool
    partitions: int | None
    after_commit: int | None
    notes: tuple[tuple[str, str], ...]
    details: dict[str, float]
    oldest: float | None
    """The Unix time of the oldest unread record."""
    flow: Flow | None = None
    tally: Tally | None = None


class Unknown(NamedTuple):
    reason: str
    message: str
    awake: bool = False


Outcome = Report | Unknown
