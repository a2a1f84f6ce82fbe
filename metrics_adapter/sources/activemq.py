"""The size of one ActiveMQ Classic queue."""

from metrics_adapter.sources.base import Driver
from metrics_adapter.sources.jolokia import JolokiaSource
from weir_core.endpoint import Endpoint
from weir_core.sources.activemq import ActivemqQuery

_IN_MBEAN = str.maketrans(dict.fromkeys(":,'\"", "_") | {"?": "&qe;", "=": "&amp;", "*": "&ast;"})
"""How the broker writes a name there."""


class ActivemqSource(JolokiaSource[ActivemqQuery]):
    total, delivered, serving = "QueueSize", "InFlightCount", ("Slave", False)

    def mbeans(self, query: ActivemqQuery) -> tuple[str, str]:
        return (
            f"org.apache.activemq:type=Broker,brokerName={query.broker.translate(_IN_MBEAN)}",
            f"destinationType=Queue,destinationName={query.queue.translate(_IN_MBEAN)}",
        )


class ActivemqDriver(Driver[ActivemqQuery]):
    trial_query = ActivemqQuery(broker="weir-doctor", queue="weir-doctor")
    harmless_in_trial = ("NotFound",)

    def open(self, endpoint: Endpoint) -> ActivemqSource:
        return ActivemqSource(endpoint)
