from tests.metrics_adapter.sources.cases import Case
from tests.metrics_adapter.sources.ibmmq_case import BrokerStandIns
from tests.metrics_adapter.sources.jvm import LOGIN


class SolaceMessages(Case):
    source, service = "solace", BrokerStandIns

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "basicAuth": LOGIN}

    def filled(self, count):
        return {"vpn": "shop", "queue": self.server.queue(count)}
