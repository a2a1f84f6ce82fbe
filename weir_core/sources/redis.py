"""Redis: the size of a key, or what a consumer group has left of a stream."""

from typing import Annotated, Literal

from weir_core.resources.access import HostPort, ShortText, Tls
from weir_core.resources.base import Count, Field, Model, Rule, exactly_one_of
from weir_core.resources.values import SecretValue, Value

MAX_ADDRESSES = 64

_CLUSTER = "(has(self.cluster) && self.cluster)"
_USER_NEEDS_PASSWORD = Rule(
    "a username needs a password",
    "!has(self.username) || has(self.password)",
    lambda login: login.username is None or login.password is not None,
    "password",
)


class RedisSentinel(Model):
    master: ShortText
    """The name under which the sentinels monitor the master."""
    username: Value | None = None
    """The sentinels' ACL user."""
    password: SecretValue | None = None
    """The sentinels' password."""

    rules = (_USER_NEEDS_PASSWORD,)


class RedisSystem(Model):
    addresses: Annotated[tuple[HostPort, ...], Field(min_length=1, max_length=MAX_ADDRESSES)] | None = None
    """As HOST:PORT: the one server, some nodes of the cluster, or the sentinels."""
    addresses_from: Value | None = None
    """The same, separated by commas, from a Secret or a ConfigMap."""
    cluster: bool = False
    """Whether it is a Redis Cluster."""
    sentinel: RedisSentinel | None = None
    """Ask the sentinels at `addresses` for the master."""
    database: Count = 0
    """The database's index."""
    username: Value | None = None
    """An ACL user; Redis' default user without it."""
    password: SecretValue | None = None
    """The user's password."""
    tls: Tls | None = None
    """Turns TLS on, for sentinels too; `{}` trusts the system's roots."""

    rules = (
        exactly_one_of("addresses", "addresses_from"),
        _USER_NEEDS_PASSWORD,
        Rule(
            "a cluster has no sentinel, and only database 0",
            f"!{_CLUSTER} || (!has(self.sentinel) && (!has(self.database) || self.database == 0))",
            lambda redis: not redis.cluster or (redis.sentinel is None and redis.database == 0),
            "cluster",
        ),
        Rule(
            "give one address, or set cluster or sentinel",
            f"{_CLUSTER} || has(self.sentinel) || !has(self.addresses) || size(self.addresses) == 1",
            lambda redis: redis.cluster or redis.sentinel is not None or len(redis.addresses or ()) <= 1,
            "addresses",
        ),
    )


class RedisQuery(Model):
    key: ShortText
    """A list, set, sorted set, hash or stream. Its length is the value, unless `consumerGroup` is set."""
    consumer_group: ShortText | None = None
    """A group that reads the stream at `key`."""
    count: Literal["Backlog", "Lag", "Pending"] | None = None
    """The group's entries that are undelivered (`Lag`), unacknowledged (`Pending`), or by default both (`Backlog`)."""

    rules = (
        Rule(
            "it needs consumerGroup",
            "!has(self.count) || has(self.consumerGroup)",
            lambda query: query.count is None or query.consumer_group is not None,
            "count",
        ),
    )

    def for_jobs(self) -> "RedisQuery":
        """Pending entries have their Jobs already, so alone they would never ask for another."""
        return self.model_copy(update={"count": "Backlog"}) if self.count == "Pending" else self
