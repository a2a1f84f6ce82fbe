import sys
from urllib.parse import quote
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case
from tests.metrics_adapter.sources.jvm import HERE, LOGIN
from tests.metrics_adapter.sources.servers import Service, listening

MQSC = "/ibmmq/rest/v2/admin/action/qmgr/QM1/mqsc"


class BrokerStandIns(Service):
    def start(self):
        (self.directory / "queues").mkdir()
        ports = (self.ports["main"], self.ports["standby"])
        self.spawn("main", [sys.executable, "-I", HERE / "broker_stand_ins.py", PASSWORD, *ports], listening(ports[1]))

    def queue(self, depth, name=""):
        name, draft = name or uuid4().hex, self.directory / uuid4().hex
        draft.write_text(str(depth))
        draft.replace(self.directory / "queues" / quote(name, safe=""))
        return name


class IbmmqDepth(Case):
    source, service = "ibmmq", BrokerStandIns

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}{MQSC}", "basicAuth": LOGIN}

    def filled(self, count):
        return {"queues": [self.server.queue(count)]}
