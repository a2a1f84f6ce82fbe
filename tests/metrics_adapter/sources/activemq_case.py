from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case
from tests.metrics_adapter.sources.jvm import BASIC, HERE, LOGIN, call, java
from tests.metrics_adapter.sources.servers import Service
from weir_cli.sandbox.tools import from_maven

_JARS = ("org.apache.activemq:activemq-broker:6.3.3", "org.jolokia:jolokia-agent-jvm:2.6.0:javaagent")
_POLICY = "<restrict><cors><allow-origin>*://127.0.0.1*</allow-origin><strict-checking/></cors></restrict>"


class JolokiaServer(Service):
    heavy = True
    path = ""

    def jolokia(self, **request):
        answer = call(self.ports["main"], "POST", f"{self.path}/", request, BASIC | {"Origin": "http://127.0.0.1"})
        if answer["status"] != 200:
            raise OSError(answer)
        return answer["value"]

    def execute(self, mbean, operation, *arguments):
        return self.jolokia(type="exec", mbean=mbean, operation=operation, arguments=arguments)


class Activemq(JolokiaServer):
    path = "/api/jolokia"

    def start(self):
        jars, policy = from_maven("ActiveMQ", _JARS), self.directory / "jolokia-access.xml"
        policy.write_text(_POLICY)
        agent = (
            f"-javaagent:{next(jars.glob('*-javaagent.jar'))}=host=127.0.0.1,port={self.ports['main']},"
            f"agentContext={self.path},user=weir,password={PASSWORD},discoveryEnabled=false,"
            f"policyLocation={policy.as_uri()}"
        )
        logged = self.processes.will_log("main", "The broker is ready")
        command = java(jars, agent, HERE / "ActivemqBroker.java")
        self.spawn("main", command, lambda: logged() and bool(self.jolokia(type="version")))

    def queue(self, count, name=""):
        name, broker = name or uuid4().hex, "org.apache.activemq:type=Broker,brokerName=main"
        before = self.jolokia(type="search", mbean=f"{broker},destinationType=Queue,*")
        self.execute(broker, "addQueue", name)
        (mbean,) = set(self.jolokia(type="search", mbean=f"{broker},destinationType=Queue,*")) - set(before)
        for _ in range(count):
            self.execute(mbean, "sendTextMessage(java.lang.String)", "work")
        return {"broker": "main", "queue": name}


class ActivemqQueue(Case):
    source, service = "activemq", Activemq

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}{self.server.path}", "basicAuth": LOGIN}

    def filled(self, count):
        return self.server.queue(count)
