import json
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from uuid import uuid4

import grpc

from metrics_adapter.sources.grpc.channel import message_classes
from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service, from_conda
from tests.metrics_adapter.sources.vendor_apis import GrpcApi
from tests.support.waiting import eventually

_POLL = message_classes(
    {
        "Queue": {"name": "string", "kind": "int32"},
        "Options": {"deployment": "string", "build": "string", "mode": "int32"},
        "Poll": {"namespace": "string", "queue": "Queue", "identity": "string", "options": "Options=6"},
    }
)


class Temporal(Service):
    """The development server has no login, so a proxy asks for an API key, and passes each call on as it is."""

    heavy = True

    def start(self):
        program = from_conda("temporal", "temporalio-cli==1.7.0") / "temporal"
        ports = [f"--{flag}={self.ports[flag]}" for flag in ("port", "http-port", "metrics-port")]
        fresh = '--dynamic-config-value=matching.TaskQueueInfoByBuildIdTTL="0s"'
        command = [program, "server", "start-dev", "--headless", "--ip=127.0.0.1", *ports, fresh]
        self.spawn("main", command, lambda: self.ask("task-queues/ready"), {"TEMPORAL_VERSION_CHECK_DISABLED": "1"})
        self.channel = grpc.insecure_channel(f"127.0.0.1:{self.ports['port']}", [("grpc.enable_http_proxy", 0)])
        self.proxy = GrpcApi(PASSWORD, self._pass_on, self.certificate)

    def _pass_on(self, method, request, context):
        try:
            return self.channel.unary_unary(method)(request, timeout=30)
        except grpc.RpcError as error:
            context.abort(error.code(), error.details())

    def __exit__(self, *_):
        if hasattr(self, "proxy"):
            self.proxy.stop()
            self.channel.close()
        super().__exit__()

    def ask(self, path, body=None):
        url = f"http://127.0.0.1:{self.ports['http-port']}/api/v1/namespaces/default/{path}"
        with urlopen(Request(url, body and json.dumps(body).encode()), timeout=30) as reply:
            return json.load(reply) or True

    def start_workflows(self, count, queue, **options):
        for _ in range(count):
            self.ask(
                f"workflows/{uuid4().hex}", {"workflowType": {"name": "w"}, "taskQueue": {"name": queue}, **options}
            )

    def register_version(self, queue, deployment, build):
        """A version exists once one of its workers has polled. Only gRPC has the method for that."""
        poll = _POLL["Poll"](namespace="default", queue={"name": queue, "kind": 1}, identity="test")
        poll.options.deployment, poll.options.build, poll.options.mode = deployment, build, 2
        method = "/temporal.api.workflowservice.v1.WorkflowService/PollWorkflowTaskQueue"

        def registered():
            with suppress(grpc.RpcError):
                self.channel.unary_unary(method)(poll.SerializeToString(), timeout=3)
            with suppress(HTTPError):
                return self.ask(f"worker-deployment-versions/{deployment}/{build}").get("versionTaskQueues")

        eventually(registered, 120)

    def queue(self, count):
        """A new task queue, in which the first tasks of so many workflows wait."""
        self.start_workflows(count, name := uuid4().hex)

        def backlog():
            stats = self.ask(f"task-queues/{name}?taskQueueType=TASK_QUEUE_TYPE_WORKFLOW&reportStats=true")["stats"]
            return int(stats.get("approximateBacklogCount", 0))

        eventually(lambda: backlog() == count)
        return name


class TemporalTaskQueue(Case):
    source, service = "temporal", Temporal

    @property
    def port(self):
        return self.server.proxy.port

    def connection(self, host, port):
        return {"address": f"{host}:{port}", "apiKey": secret("password")}

    def filled(self, count):
        return {"taskQueue": self.server.queue(count)}
