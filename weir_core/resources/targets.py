"""What turns a value into a wish for replicas."""

from typing import Any, ClassVar

from weir_core.resources.base import Duration, Model, PositiveCount, PositiveQuantity, Rule, to_camel


class Threshold(Model):
    average_value: PositiveQuantity | None = None
    """How much one replica should carry: the wish is the value divided by this."""
    value: PositiveQuantity | None = None
    """What the value itself should be, for one that falls as replicas are added, like a latency."""

    # CEL cannot see untyped fields, so the schema itself says what the rule says.
    schema_extra: ClassVar[dict[str, Any]] = {"minProperties": 1, "maxProperties": 1}
    rules: ClassVar[tuple[Rule, ...]] = (
        Rule(
            "set exactly one of averageValue and value",
            None,
            lambda target: (target.average_value is None) != (target.value is None),
        ),
    )


def _with_max_delay(name: str) -> Rule:
    return Rule(
        "it goes only with maxDelay",
        None,
        lambda target: getattr(target, name) is None or target.max_delay is not None,
        to_camel(name),
    )


class Target(Threshold):
    max_delay: Duration | None = None
    """How long an item of a queue may wait. Weir works the count out from the arrivals and the backlog."""
    replica_throughput: PositiveQuantity | None = None
    """With `maxDelay`: the records a second that one busy replica gets through. Learned by default."""
    concurrency: PositiveCount | None = None
    """With `maxDelay`: how many items one replica works on at once, 1 by default. Any more that it holds still wait."""

    schema_extra: ClassVar[dict[str, Any]] = {
        "oneOf": [{"required": [name]} for name in ("averageValue", "value", "maxDelay")],
    }
    rules = (
        Rule(
            "set exactly one of averageValue, value and maxDelay",
            None,
            lambda target: [target.average_value, target.value, target.max_delay].count(None) == 2,
        ),
        _with_max_delay("replica_throughput"),
        _with_max_delay("concurrency"),
        Rule(
            "must be between 1s and 24h",
            "!has(self.maxDelay) || "
            "(duration(self.maxDelay) >= duration('1s') && duration(self.maxDelay) <= duration('24h'))",
            lambda target: target.max_delay is None or 1 <= target.max_delay <= 86_400,
            "maxDelay",
        ),
    )
