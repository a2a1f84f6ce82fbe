"""The external scaler protocol on a channel. The only module that imports gRPC and protobuf; importing it is slow."""

import os
import re
import ssl
from collections.abc import AsyncGenerator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

# gRPC reads these as it loads. It would log what servers say, and hook into the start of every child process.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from weir_core.errors import TransientError

MAX_REPLY_BYTES = 64 << 10

_PACKAGE = "externalscaler"
# Fields are numbered from 1 in this order. On the wire, a map is a list of entries.
_MESSAGES = {
    "Entry": {"key": "string", "value": "string"},
    "ScaledObjectRef": {"name": "string", "namespace": "string", "scalerMetadata": "Entry[]"},
    "IsActiveResponse": {"result": "bool"},
    "MetricSpec": {"metricName": "string", "targetSize": "int64", "targetSizeFloat": "double"},
    "GetMetricSpecResponse": {"metricSpecs": "MetricSpec[]"},
    "GetMetricsRequest": {"scaledObjectRef": "ScaledObjectRef", "metricName": "string"},
    "MetricValue": {"metricName": "string", "metricValue": "int64", "metricValueFloat": "double"},
    "GetMetricsResponse": {"metricValues": "MetricValue[]"},
}
_OPTIONS = {
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    "grpc.use_local_subchannel_pool": 1,
    "grpc.lb_policy_name": "round_robin",
    "grpc.max_receive_message_length": MAX_REPLY_BYTES,
    "grpc.initial_reconnect_backoff_ms": 500,
    "grpc.max_reconnect_backoff_ms": 10_000,
    "grpc.keepalive_time_ms": 330_000,  # by default, servers hang up on a client that pings more often than every 5m
}
_FAILURES = {
    "DEADLINE_EXCEEDED": ("Timeout", "the plug-in gave no answer to {} in time"),
    "UNAUTHENTICATED": ("AuthenticationFailed", "authentication failed in {}; check the Connection's metadata"),
    "PERMISSION_DENIED": ("AccessDenied", "the plug-in denies access in {}"),
    "UNIMPLEMENTED": ("NotImplemented", "the server does not have the method {}; check the address"),
    "UNAVAILABLE": ("Unreachable", "the plug-in is not available for {}; if it runs, check the port and tls"),
}


def _message_classes() -> dict[str, Any]:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="plugin.proto", package=_PACKAGE, syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, (field, written) in enumerate(fields.items(), 1):
            kind = written.removesuffix("[]")
            label = kinds.LABEL_OPTIONAL if kind == written else kinds.LABEL_REPEATED
            added = message.field.add(name=field, number=number, label=label)
            if kind in _MESSAGES:
                added.type, added.type_name = kinds.TYPE_MESSAGE, f".{_PACKAGE}.{kind}"
            else:
                added.type = getattr(kinds, f"TYPE_{kind.upper()}")
    types = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    return {name: message_factory.GetMessageClass(types[name]) for name in _MESSAGES}


_CLASSES = _message_classes()


class Subject(NamedTuple):
    """What a plug-in is asked about."""

    name: str
    namespace: str
    metadata: Mapping[str, str]

    def message(self) -> Any:
        entries = [{"key": key, "value": value} for key, value in self.metadata.items()]
        return _CLASSES["ScaledObjectRef"](name=self.name, namespace=self.namespace, scalerMetadata=entries)


def credentials(ca: str | None, cert: str | None, key: str | None) -> Any:
    """May read the system's roots from disk: gRPC's default is a list of its own."""
    roots, chain, private = (None if pem is None else pem.encode("ascii", "ignore") for pem in (ca, cert, key))
    if roots is None and (system := ssl.get_default_verify_paths().cafile):
        roots = Path(system).read_bytes()
    return grpc.ssl_channel_credentials(roots, private, chain)


def _target(addresses: Sequence[str], port: int) -> str:
    """Addresses alone, so that gRPC resolves nothing itself. A list has one family."""
    if any(":" in address for address in addresses):
        return "ipv6:" + ",".join(f"[{'' if ':' in each else '::ffff:'}{each}]:{port}" for each in addresses)
    return "ipv4:" + ",".join(f"{address}:{port}" for address in addresses)


def _explain(error: Any, method: str) -> TransientError:
    """A status's text may be the plug-in's own, so only its code is passed on."""
    code, text = error.code().name, error.details() or ""
    if code == "UNAVAILABLE" and re.search(r"(?i)\b(ssl|tls)|certificate|verification|peer name", text):
        return TransientError(
            "TLSFailed", "the TLS handshake failed; check the host name, tls.ca, tls.cert and tls.key"
        )
    if code == "RESOURCE_EXHAUSTED" and "larger than max" in text:
        return TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_REPLY_BYTES >> 10} KiB")
    reason, message = _FAILURES.get(code, ("PluginFailed", f"the plug-in answered {{}} with {code}; see its log"))
    return TransientError(reason, message.format(method))


def _decode(kind: str, data: bytes) -> Any:
    try:
        return _CLASSES[kind].FromString(data)
    except DecodeError:
        raise TransientError("BadResponse", f"the plug-in's answer is no {kind}") from None


class Plugin:
    """One channel, which reconnects with backoff. Every method raises TransientError."""

    def __init__(self, authority: str, addresses: Sequence[str], port: int, tls: Any) -> None:
        """The certificate is checked against the host in `authority`."""
        target, options = _target(addresses, port), [*_OPTIONS.items(), ("grpc.default_authority", authority)]
        self._channel = (
            grpc.aio.insecure_channel(target, options) if tls is None else grpc.aio.secure_channel(target, tls, options)
        )

    async def _call(self, method: str, request: Any, timeout: float) -> Any:
        try:
            stub = self._channel.unary_unary(f"/{_PACKAGE}.ExternalScaler/{method}")
            return _decode(f"{method}Response", await stub(request.SerializeToString(), timeout=timeout))
        except grpc.aio.AioRpcError as error:
            raise _explain(error, method) from None

    async def targets(self, subject: Subject, timeout: float) -> dict[str, float]:
        specs = (await self._call("GetMetricSpec", subject.message(), timeout)).metricSpecs
        return {spec.metricName: spec.targetSizeFloat or float(spec.targetSize) for spec in specs}

    async def values(self, subject: Subject, metric: str, timeout: float) -> list[float]:
        request = _CLASSES["GetMetricsRequest"](scaledObjectRef=subject.message(), metricName=metric)
        values = (await self._call("GetMetrics", request, timeout)).metricValues
        return [value.metricValueFloat or float(value.metricValue) for value in values]

    async def is_active(self, subject: Subject, timeout: float) -> bool:
        return bool((await self._call("IsActive", subject.message(), timeout)).result)

    async def pushes(self, subject: Subject, lifetime: float) -> AsyncGenerator[bool, None]:
        """Ends when the plug-in ends the stream, or after `lifetime`."""
        stub = self._channel.unary_stream(f"/{_PACKAGE}.ExternalScaler/StreamIsActive")
        call = stub(subject.message().SerializeToString(), timeout=lifetime)
        try:
            # Iterating over the call would tie it into a cycle, which holds the socket open until it is collected.
            while (data := await call.read()) is not grpc.aio.EOF:
                yield bool(_decode("IsActiveResponse", data).result)
        except grpc.aio.AioRpcError as error:
            if error.code().name != "DEADLINE_EXCEEDED":
                raise _explain(error, "StreamIsActive") from None
        finally:
            call.cancel()

    async def close(self) -> None:
        await self._channel.close()
