"""A gRPC channel, and messages that need no generated code. The only module that imports gRPC and protobuf."""

import os
import re
import ssl
from collections.abc import AsyncGenerator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

# gRPC reads these as it loads. It would log what servers say, and hook into the start of every child process.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from weir_core.errors import TransientError

MAX_REPLY_BYTES = 64 << 10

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
    "DEADLINE_EXCEEDED": ("Timeout", "{server} gave no answer to {method} in time"),
    "UNAUTHENTICATED": ("AuthenticationFailed", "authentication failed in {method}; check the Connection's login"),
    "PERMISSION_DENIED": ("AccessDenied", "{server} denies access in {method}"),
    "UNIMPLEMENTED": ("NotImplemented", "the server does not have the method {method}; check the address"),
    "UNAVAILABLE": ("Unreachable", "{server} is not available for {method}; if it runs, check the port and tls"),
}


def message_classes(messages: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """Each field has a type like `string`, `Entry[]` or `bool=8`. One with no number has that of its place, from 1.

    Fields that are not needed can be left out. On the wire, a map is a list of entries, and an enum is an int32.
    """
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="weir.proto", package="weir", syntax="proto3")
    for name, fields in messages.items():
        message = file.message_type.add(name=name)
        for place, (field, numbered) in enumerate(fields.items(), 1):
            written, _, number = numbered.partition("=")
            kind = written.removesuffix("[]")
            label = kinds.LABEL_OPTIONAL if kind == written else kinds.LABEL_REPEATED
            added = message.field.add(name=field, number=int(number or place), label=label)
            if kind in messages:
                added.type, added.type_name = kinds.TYPE_MESSAGE, f".weir.{kind}"
            else:
                added.type = getattr(kinds, f"TYPE_{kind.upper()}")
    types = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    return {name: message_factory.GetMessageClass(types[name]) for name in messages}


def _target(addresses: Sequence[str], port: int) -> str:
    """Addresses alone, so that gRPC resolves nothing itself. A list has one family."""
    if any(":" in address for address in addresses):
        return "ipv6:" + ",".join(f"[{'' if ':' in each else '::ffff:'}{each}]:{port}" for each in addresses)
    return "ipv4:" + ",".join(f"{address}:{port}" for address in addresses)


class Channel:
    """It reconnects with backoff. A subclass has one service's methods, which raise TransientError."""

    service: ClassVar[str]
    messages: ClassVar[Mapping[str, Any]]
    """From `message_classes`. A method's answer is the one named METHODResponse."""
    server: ClassVar[str]
    """What answers, like "the plug-in"."""
    failures: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """The reason and the message for a status that has a meaning of its own in this service."""
    other_failure: ClassVar[str] = "QueryFailed"

    def __init__(self, authority: str, addresses: Sequence[str], port: int, tls: Any) -> None:
        """The certificate is checked against the host in `authority`."""
        target, options = _target(addresses, port), [*_OPTIONS.items(), ("grpc.default_authority", authority)]
        self._channel = (
            grpc.aio.insecure_channel(target, options) if tls is None else grpc.aio.secure_channel(target, tls, options)
        )

    @staticmethod
    def credentials(ca: str | None, cert: str | None, key: str | None) -> Any:
        """May read the system's roots from disk: gRPC's default is a list of its own."""
        roots, chain, private = (None if pem is None else pem.encode("ascii", "ignore") for pem in (ca, cert, key))
        if roots is None and (system := ssl.get_default_verify_paths().cafile):
            roots = Path(system).read_bytes()
        return grpc.ssl_channel_credentials(roots, private, chain)

    def _explain(self, error: Any, method: str) -> TransientError:
        """A status's text may be the server's own, so only its code is passed on."""
        code, text = error.code().name, error.details() or ""
        if code == "UNAVAILABLE" and re.search(r"(?i)\b(ssl|tls)|certificate|verification|peer name", text):
            return TransientError(
                "TLSFailed", "the TLS handshake failed; check the host name, tls.ca, tls.cert and tls.key"
            )
        if code == "RESOURCE_EXHAUSTED" and "larger than max" in text:
            return TransientError("ResponseTooLarge", f"the answer is over the limit of {MAX_REPLY_BYTES >> 10} KiB")
        other = (self.other_failure, f"{{server}} answered {{method}} with {code}; see its log")
        reason, message = self.failures.get(code) or _FAILURES.get(code, other)
        return TransientError(reason, message.format(server=self.server, method=method))

    def _decode(self, kind: str, data: bytes) -> Any:
        try:
            return self.messages[kind].FromString(data)
        except DecodeError:
            raise TransientError("BadResponse", f"{self.server}'s answer is no {kind}") from None

    async def call(self, method: str, request: Any, timeout: float, headers: Mapping[str, str] | None = None) -> Any:
        stub, metadata = self._channel.unary_unary(f"/{self.service}/{method}"), tuple((headers or {}).items())
        try:
            answer = await stub(request.SerializeToString(), timeout=timeout, metadata=metadata)
        except grpc.aio.AioRpcError as error:
            raise self._explain(error, method) from None
        return self._decode(f"{method}Response", answer)

    async def stream(self, method: str, request: Any, kind: str, lifetime: float) -> AsyncGenerator[Any, None]:
        """Answers of `kind`, until the server ends the stream or `lifetime` has passed."""
        call = self._channel.unary_stream(f"/{self.service}/{method}")(request.SerializeToString(), timeout=lifetime)
        try:
            # Iterating over the call would tie it into a cycle, which holds the socket open until it is collected.
            while (data := await call.read()) is not grpc.aio.EOF:
                yield self._decode(kind, data)
        except grpc.aio.AioRpcError as error:
            if error.code().name != "DEADLINE_EXCEEDED":
                raise self._explain(error, method) from None
        finally:
            call.cancel()

    async def close(self) -> None:
        await self._channel.close()
