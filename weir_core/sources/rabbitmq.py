"""RabbitMQ, by AMQP or by its management API."""

from typing import Annotated, Literal

from weir_core.resources.access import OAuth, Tls
from weir_core.resources.base import Field, FieldError, Model, Rule, at_most_one_of, exactly_one_of
from weir_core.resources.values import SecretValue, Value

Name = Annotated[str, Field(min_length=1, max_length=255)]


class RabbitSystem(Model):
    url: Annotated[str, Field(pattern=r"^(amqp|http)s?://[^\s/?#@]+(/[^\s?#]*)?$", max_length=2048)] | None = None
    """`amqp(s)://` for AMQP, `http(s)://` for the management API. The last part of its path is the vhost."""
    url_from: Value | None = None
    """The same, from a ConfigMap or a Secret. From a Secret it may hold the user and password."""
    vhost: Name | None = None
    """The virtual host, in place of the URL's. `/` if neither names one."""
    username: Value | None = None
    """The user's name, in place of the URL's."""
    password: SecretValue | None = None
    """The user's password."""
    oauth: OAuth | None = None
    """A client whose token logs in to the management API."""
    tls: Tls | None = None
    """TLS settings for an amqps or https URL. With no password, AMQP logs in by the client certificate."""

    rules = (
        exactly_one_of("url", "url_from"),
        at_most_one_of("password", "oauth"),
        Rule(
            "username and password go together",
            "has(self.username) == has(self.password)",
            lambda system: (system.username is None) == (system.password is None),
        ),
    )


class RabbitQuery(Model):
    queue: Name | None = None
    """The queue's name."""
    queue_pattern: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """A regular expression that RabbitMQ looks for anywhere in each queue's name. Needs the management API."""
    combine: Literal["Sum", "Max", "Average"] = "Sum"
    """How the queues that match make one number."""
    measure: Literal["Length", "Ready", "PublishRate", "DeliveryRate", "RateRatio", "DrainTime"] = "Length"
    """`Length` is ready plus unacknowledged messages. Rates, and idling on `Length`, need the management API."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What it means when `queuePattern` matches no queue. A missing `queue` is always an error."""

    rules = (exactly_one_of("queue", "queue_pattern"),)

    def check(self) -> None:
        if self.queue in (".", "..") or len((self.queue or "").encode()) > 255:
            raise FieldError("queue", "must be at most 255 bytes, and neither . nor ..")

    @property
    def needs_management(self) -> bool:
        return self.queue is None or self.measure not in ("Length", "Ready")

    @property
    def unit(self) -> str:
        return {"Length": "messages", "Ready": "messages", "RateRatio": "", "DrainTime": "s"}.get(
            self.measure, "messages/s"
        )
