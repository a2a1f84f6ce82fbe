import json
import tarfile
from uuid import uuid4

from tests.metrics_adapter.sources.activemq_case import ActivemqQueue, JolokiaServer
from tests.metrics_adapter.sources.cases import PASSWORD
from weir_cli.sandbox.java import FLAGS
from weir_cli.sandbox.tools import from_maven, java_home

_ARCHIVE = "org.apache.activemq:apache-artemis:2.40.0:bin:tar.gz"
_BROKER = 'org.apache.activemq.artemis:broker="main"'
_SEND = "sendMessage(java.util.Map,int,java.lang.String,boolean,java.lang.String,java.lang.String)"


class Artemis(JolokiaServer):
    path = "/console/jolokia"

    def start(self):
        with tarfile.open(next(from_maven("Artemis", [_ARCHIVE]).iterdir())) as archive:
            archive.extractall(self.directory, filter="data")
        # The console would lock the user out after the test of a wrong password.
        options = " ".join((*FLAGS, "-Dhawtio.authenticationThrottled=false"))
        env = {"JAVA_HOME": str(java_home()), "JAVA_ARGS_APPEND": options}
        settings = (
            f"--silent --name main --user weir --password {PASSWORD} --require-login --no-autotune --nio --no-fsync "
            f"--host 127.0.0.1 --default-port {self.ports['clients']} --http-host 127.0.0.1 "
            f"--http-port {self.ports['main']} --java-memory 384M "
            "--no-amqp-acceptor --no-hornetq-acceptor --no-mqtt-acceptor --no-stomp-acceptor"
        )
        program = next(self.directory.glob("apache-artemis-*/bin/artemis"))
        self.run("create", [program, "create", "broker", *settings.split()], env)
        profile = self.directory / "broker/etc/artemis.profile"
        profile.write_text(profile.read_text().replace("-XX:+UseG1GC", "").replace("-Xms512M", ""))
        # A full disk would block the producers.
        env["JAVA_ARGS_APPEND"] += " -Dbrokerconfig.maxDiskUsage=-1"
        command = [self.directory / "broker/bin/artemis", "run"]
        self.spawn("main", command, lambda: self.jolokia(type="read", mbean=_BROKER, attribute="Active"), env)

    def queue(self, count, name="", **settings):
        name, queues = name or uuid4().hex, f"{_BROKER},subcomponent=queues,*"
        settings = {"name": name, "address": name, "routing-type": "ANYCAST", "auto-create-address": True} | settings
        before = self.jolokia(type="search", mbean=queues)
        self.execute(_BROKER, "createQueue(java.lang.String)", json.dumps(settings))
        (mbean,) = set(self.jolokia(type="search", mbean=queues)) - set(before)
        for _ in range(count):
            self.execute(mbean, _SEND, {}, 3, "work", False, "weir", PASSWORD)
        self.processes.wait_until(
            "main", lambda: self.jolokia(type="read", mbean=mbean, attribute="MessageCount") == count
        )
        return {"broker": "main", "queue": name}


class ArtemisQueue(ActivemqQueue):
    source, service = "artemis", Artemis
    refused_with = "AccessDenied"
