"""The messages in one Artemis queue."""

from metrics_adapter.sources.base import Driver
from metrics_adapter.sources.jolokia import JolokiaSource
from weir_core.endpoint import Endpoint
from weir_core.sources.artemis import ArtemisQuery

_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in '\\"*?'} | {"\n": "\\n"})


def _quoted(name: str) -> str:
    """As Java's `ObjectName.quote` does it."""
    return f'"{name.translate(_ESCAPES)}"'


class ArtemisSource(JolokiaSource[ArtemisQuery]):
    total, delivered, serving = "MessageCount", "DeliveringCount", ("Active", True)

    def mbeans(self, query: ArtemisQuery) -> tuple[str, str]:
        return (
            f"org.apache.activemq.artemis:broker={_quoted(query.broker)}",
            f"component=addresses,address={_quoted(query.address or query.queue)},subcomponent=queues,"
            f"routing-type={_quoted(query.routing_type.lower())},queue={_quoted(query.queue)}",
        )


class ArtemisDriver(Driver[ArtemisQuery]):
    trial_query = ArtemisQuery(broker="weir-doctor", queue="weir-doctor")
    harmless_in_trial = ("NotFound",)

    def open(self, endpoint: Endpoint) -> ArtemisSource:
        return ArtemisSource(endpoint)
