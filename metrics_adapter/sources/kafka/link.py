"""One connection to one broker: guarded addresses, TLS, login, deadlines and backoff."""

import asyncio
import math
import os
import socket
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from metrics_adapter.sources.kafka import faults, protocol
from metrics_adapter.sources.kafka.model import Access, Address, Credentials
from weir_core.backoff import backoff_delay
from weir_core.errors import TransientError, WeirError
from weir_core.net.addresses import AddressPolicy, denial_message
from weir_core.net.resolving import connect_to_any
from weir_core.net.threads import in_thread

T = TypeVar("T")

DEADLINE = 5.0
MAX_RESPONSE_BYTES = 16 << 20
_DECODE_IN_THREAD = 1 << 20
"""From this size on, decoding on the event loop would hold up other clusters."""
_MAX_LOGIN_STEPS = 8
_LONGEST_THROTTLE = 30.0
_TOO_MANY_CONNECTS = "TooManyConnects"


@dataclass(frozen=True)
class Dialing:
    """What all links of one identity share."""

    access: Access
    tls: ssl.SSLContext | None
    policy: AddressPolicy | None
    credentials: Credentials


class Link:
    """Connects on demand and carries one request at a time, which is how a broker serves a connection anyway."""

    def __init__(self, address: Address, dialing: Dialing) -> None:
        self.address = address
        self.versions: protocol.Versions = {}
        self.failures = 0
        self.used_at = time.monotonic()
        self.throttle = 0.0
        """The pause in seconds that the last answer asked for, because a quota was used up."""
        self._name = f"broker {address[0][:253]}:{address[1]}"
        self._dialing = dialing
        self._lock = asyncio.Lock()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._correlation = 0
        self._renew_at = math.inf
        self._retry_at = self._answered_at = 0.0
        self._fault = ("", "")

    @property
    def busy(self) -> bool:
        return self._lock.locked()

    async def ask(self, call: protocol.Call[T], optional: bool = False) -> T:
        """Raises WeirError: within `DEADLINE` of its turn, and at once while backing off from an earlier failure.

        The failure of an `optional` call is not held against the calls that follow. Its caller backs off instead.
        """
        async with self._lock:
            if self.throttle:
                await asyncio.sleep(self._answered_at + self.throttle - time.monotonic())
            self.used_at = time.monotonic()
            if self.used_at < self._retry_at:
                raise TransientError(*self._fault)
            excused = False
            try:
                async with asyncio.timeout(DEADLINE):
                    if not self._usable():
                        await self._connect()
                    excused = optional
                    answer = await self._exchange(call)
            except (WeirError, OSError, EOFError, UnicodeError) as error:
                self.close()
                self._fault = self._explain(error)
                if not excused:
                    self.failures += 1
                    first, longest = (2.0, 30.0) if self._fault[0] == _TOO_MANY_CONNECTS else (0.2, 5.0)
                    self._retry_at = time.monotonic() + backoff_delay(self.failures, first=first, longest=longest)
                raise TransientError(*self._fault) from None
            except BaseException:
                self.close()
                raise
            self.failures = 0
            return answer

    def close(self) -> None:
        if self._streams:
            self._streams[1].transport.abort()
            self._streams = None

    def _usable(self) -> bool:
        if self._streams is None or self.used_at > self._renew_at:
            return False
        reader, writer = self._streams
        return not (reader.at_eof() or writer.is_closing())  # Brokers and balancers drop idle connections.

    async def _exchange(self, call: protocol.Call[T], version: int | None = None) -> T:
        if not self._streams:
            raise EOFError
        reader, writer = self._streams
        version = call.version(self.versions) if version is None else version
        self._correlation = self._correlation % 0x7FFFFFFF + 1
        writer.write(call.encode(version, self._correlation))
        head = await reader.readexactly(4)
        if head[:2] == b"\x15\x03":
            raise TransientError("TLSFailed", f"{self._name} expects TLS; turn tls on")
        size, correlation = int.from_bytes(head), await reader.readexactly(4)
        if size < 4 or int.from_bytes(correlation) != self._correlation:
            raise faults.bad_response()
        if size > MAX_RESPONSE_BYTES:
            raise TransientError("ResponseTooLarge", f"{self._name} sent over {MAX_RESPONSE_BYTES >> 20} MiB at once")
        frame = correlation + await reader.readexactly(size - 4)
        large = size > _DECODE_IN_THREAD
        answer, throttle = await in_thread(call.decode, version, frame) if large else call.decode(version, frame)
        self.throttle, self._answered_at = min(throttle, _LONGEST_THROTTLE), time.monotonic()
        return answer

    async def _connect(self) -> None:
        self.close()
        access, tls = self._dialing.access, self._dialing.tls
        credentials = await self._dialing.credentials() if access.mechanism else {}
        name = self.address[0] if tls else None
        self._streams = await asyncio.open_connection(sock=await self._dial(), ssl=tls, server_hostname=name)
        self.versions = await self._exchange(protocol.api_versions(), 0)
        self._renew_at = math.inf
        if access.mechanism:
            await self._log_in(access.mechanism, credentials)

    async def _dial(self) -> socket.socket:
        """Every connection starts here, and the address that is judged is the very one that is connected to."""
        host, port = self.address
        if not 0 < port < 65536:
            raise faults.bad_response()
        found = await in_thread(socket.getaddrinfo, host, port, 0, socket.SOCK_STREAM)
        policy = self._dialing.policy
        allowed = [entry for entry in found if policy is None or policy.permits(str(entry[4][0]))]
        if not allowed:
            raise TransientError("AddressDenied", f"{self._name}: {denial_message(str(found[0][4][0]))}")
        return await connect_to_any(allowed)

    async def _log_in(self, name: str, credentials: Mapping[str, str]) -> None:
        def refused(cure: str) -> TransientError:
            return TransientError("AuthenticationFailed", f"authentication failed at {self._name}; {cure}")

        code, offered = await self._exchange(protocol.sasl_handshake(name))
        if code:
            known = [it for it in _MECHANISMS if it in offered]
            raise refused(f"it does not take {name}; use {' or '.join(known) or 'a listener with SASL, or no sasl'}")
        began = time.monotonic()
        try:
            login = await in_thread(protocol.mechanism, self._dialing.access, self.address[0], credentials)
            for _ in range(_MAX_LOGIN_STEPS):
                code, token, life = await self._exchange(protocol.sasl_authenticate(login.auth_bytes()))
                if code == faults.TOO_MANY_CONNECTS:
                    cure = "if this lasts, slow other clients' reconnects, or use larger brokers"
                    raise TransientError(_TOO_MANY_CONNECTS, f"{self._name} limits the rate of new connections; {cure}")
                if code:
                    break
                await in_thread(login.receive, token)
                if login.is_done() and login.is_authenticated():
                    # A broker drops a connection whose session has run out, so a new one is made before that.
                    self._renew_at = began + 0.8 * life if life > 0 else math.inf
                    return
        except (WeirError, OSError, EOFError):
            raise
        except Exception as error:  # Mechanisms raise anything, and their texts may quote a token.
            raise refused(f"{name} broke off ({type(error).__name__}); {_MECHANISMS[name]}") from None
        raise refused(_MECHANISMS[name])

    def _explain(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, WeirError):
            return error.reason, error.message
        if isinstance(error, TimeoutError):
            return "Timeout", f"{self._name} gave no answer within {DEADLINE:g}s; check its health and the network"
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                "TLSFailed",
                f"the certificate of {self._name} was not accepted ({error.verify_message}); check tls.ca",
            )
        if isinstance(error, ssl.SSLError):
            return (
                "TLSFailed",
                f"TLS with {self._name} failed; check that its listener has TLS, and tls.cert and tls.key",
            )
        if isinstance(error, socket.gaierror | UnicodeError):
            return "Unreachable", f"the name of {self._name} does not resolve; check it, and advertised.listeners"
        if isinstance(error, EOFError | ConnectionResetError | BrokenPipeError):
            cure = "if it is up, check that tls, the client certificate and sasl match its listener"
            return "Unreachable", f"{self._name} closed the connection; {cure}"
        cause = (
            os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else "no address answered"
        )
        return "Unreachable", f"{self._name} cannot be reached ({cause}); check the address and that it is up"


_MECHANISMS = {
    "PLAIN": "check the username and password",
    "SCRAM-SHA-256": "check the username and password",
    "SCRAM-SHA-512": "check the username and password",
    "OAUTHBEARER": "check the OAuth client, its scopes and the extensions",
    "AWS_MSK_IAM": "check the AWS identity, the region and its kafka-cluster:Connect permission",
    "GSSAPI": "check the gssapi package, the keytab, krb5.conf and the service name",
}
"""Each mechanism, with the cure for a refusal."""
