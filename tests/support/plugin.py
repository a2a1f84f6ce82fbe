"""A real gRPC plug-in. protoc makes its messages, so they share nothing with the adapter's."""

import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

PROTO = """
syntax = "proto3";
package weirtest;
message Ref { string name = 1; string namespace = 2; map<string, string> metadata = 3; }
message Active { bool result = 1; }
message Number { string name = 1; int64 whole = 2; double fraction = 3; }
message Numbers { repeated Number items = 1; }
message Question { Ref ref = 1; string metric = 2; }
"""


def _compile(folder):
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    (folder / "plugin.proto").write_text(PROTO)
    command = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--descriptor_set_out=plugin.pb", "plugin.proto"]
    subprocess.run(command, cwd=folder, check=True, timeout=60)
    files = descriptor_pb2.FileDescriptorSet.FromString((folder / "plugin.pb").read_bytes()).file
    classes = message_factory.GetMessages(files, descriptor_pool.DescriptorPool())
    return {name.removeprefix("weirtest."): message for name, message in classes.items()}


def _number(name, value):
    return {"name": name, "fraction" if isinstance(value, float) else "whole": value}


class Queue:
    """What the plug-in says about one value of the metadata's `queue`."""

    def __init__(self):
        self.targets, self.values, self.active = {"length": 5}, {"length": [0]}, False
        self.asked = []
        self.streams = []

    def set(self, count):
        self.values["length"], self.active = [count], count > 0

    def push(self, item):
        """True or False is sent, and None breaks the stream."""
        for stream in list(self.streams):
            stream.put(item)


class Plugin:
    def __init__(self, folder, password):
        import grpc

        self._grpc, self._password, self._queues, self._types = grpc, password, {}, _compile(folder)
        self._server = grpc.server(ThreadPoolExecutor(32))
        unary, stream = grpc.unary_unary_rpc_method_handler, grpc.unary_stream_rpc_method_handler
        methods = {
            "IsActive": (unary, self._is_active, "Ref"),
            "StreamIsActive": (stream, self._stream, "Ref"),
            "GetMetricSpec": (unary, self._targets, "Ref"),
            "GetMetrics": (unary, self._values, "Question"),
        }
        handlers = {
            name: kind(answer, self._types[request].FromString, lambda reply: reply.SerializeToString())
            for name, (kind, answer, request) in methods.items()
        }
        service = grpc.method_handlers_generic_handler("externalscaler.ExternalScaler", handlers)
        self._server.add_generic_rpc_handlers([service])

    def listen(self, pair=None, client_ca=None):
        if pair is None:
            return self._server.add_insecure_port("127.0.0.1:0")
        chain, roots = [(pair.key.read_bytes(), pair.cert.read_bytes())], client_ca and client_ca.read_bytes()
        return self._server.add_secure_port("127.0.0.1:0", self._grpc.ssl_server_credentials(chain, roots, bool(roots)))

    def start(self):
        self._server.start()

    def stop(self):
        self._server.stop(None).wait(10)

    def queue(self, name):
        return self._queues.setdefault(name, Queue())

    def _find(self, ref, context):
        if ref.metadata.get("password") != self._password:
            context.abort(self._grpc.StatusCode.UNAUTHENTICATED, f"canary: {ref.metadata.get('password')} is wrong")
        if (found := self._queues.get(ref.metadata.get("queue"))) is None:
            context.abort(self._grpc.StatusCode.NOT_FOUND, "canary: no such queue")
        found.asked.append(ref)
        return found

    def _is_active(self, ref, context):
        return self._types["Active"](result=self._find(ref, context).active)

    def _targets(self, ref, context):
        return self._types["Numbers"](items=[_number(*each) for each in self._find(ref, context).targets.items()])

    def _values(self, question, context):
        if (values := self._find(question.ref, context).values.get(question.metric)) is None:
            context.abort(self._grpc.StatusCode.INVALID_ARGUMENT, "canary: no such metric")
        return self._types["Numbers"](items=[_number(question.metric, value) for value in values])

    def _stream(self, ref, context):
        found, pushes = self._find(ref, context), queue.SimpleQueue()
        if not context.add_callback(lambda: pushes.put(None)):
            return
        found.streams.append(pushes)
        try:
            while (active := pushes.get()) is not None:
                yield self._types["Active"](result=active)
        finally:
            found.streams.remove(pushes)
        context.abort(self._grpc.StatusCode.INTERNAL, "canary: broken")
