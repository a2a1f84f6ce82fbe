"""A MongoDB client. The only module that imports pymongo and bson."""

import asyncio
import json
import logging
import ssl
import struct
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlencode

import bson
from bson import json_util
from dns import asyncresolver
from dns.exception import DNSException
from pymongo import AsyncMongoClient, common, errors

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, vet_scram
from metrics_adapter.sources.databases.login import Login, refuse
from metrics_adapter.sources.mongodb.errors import UNAUTHORIZED, explain
from metrics_adapter.sources.mongodb.uri import SRV
from weir_core.errors import TransientError
from weir_core.net.guard import limited
from weir_core.net.resolving import RefusedError, bracketed, explain_os_error, most_telling, os_cause

POOL_SIZE = 4
_PATIENCE = 3.0
"""For finding a server. Less than any read's deadline, so that the cause can be named."""
_SERVER_SHARE = 0.8
_MAX_REMEMBERED = 64
_HEADER = struct.Struct("<i8xi")
_COMPRESSED = 2012
"""An operation that the client never agrees to."""
_NOT_MONGODB = ("BadResponse", "the answer is not MongoDB's, or is too large; check the host and the port")

logging.getLogger("pymongo").setLevel(logging.CRITICAL + 1)  # it quotes commands and replies


class _ReplyVet:
    """pymongo sets aside as much memory as a reply claims to need, and hashes as often as a server asks."""

    def __init__(self) -> None:
        self._unread = bytearray()

    def __call__(self, data: bytes) -> None:
        self._unread += data
        while len(self._unread) >= _HEADER.size:
            size, operation = _HEADER.unpack_from(self._unread)
            if not _HEADER.size < size <= MAX_REPLY_BYTES or operation == _COMPRESSED:
                raise RefusedError(*_NOT_MONGODB)
            if len(self._unread) < size:
                return
            if b"payload\0" in (reply := bytes(self._unread[:size])):
                vet_scram(reply)
            del self._unread[:size]


def _typed(document: dict[str, Any]) -> Any:
    # As a legacy form of Extended JSON, `$regex` would swallow the operators beside it.
    return document if "$regex" in document else json_util.object_hook(document)


@lru_cache(maxsize=256)
def read_filter(text: str) -> Any:
    """Raises TransientError."""
    try:
        document = json.loads(text, object_hook=_typed)
        bson.encode(document)
    except Exception:  # each type's reader has errors of its own
        message = "the filter is not valid Extended JSON; check its $oid, $date and number values"
        raise TransientError("QueryFailed", message) from None
    return document


def _uri(login: Login) -> str:
    """Only what has been vetted. It has to be a URI for SRV, and for pymongo's rules on the default authSource."""
    options = {name: value for name, value in login.options.items() if name != SRV}
    hosts = ",".join(f"{bracketed(host)}:{port}" for host, port in login.addresses)
    start = f"mongodb+srv://{login.addresses[0][0]}" if SRV in login.options else f"mongodb://{hosts}"
    return f"{start}/{quote(login.database, safe='')}?{urlencode(options)}".removesuffix("?")


def _name_servers() -> list[tuple[str, int]]:
    """SRV records that do not fit a datagram are fetched over TCP, often from a link-local address."""
    with suppress(DNSException):  # with none configured, the look-up fails too, and says so
        resolver = asyncresolver.get_default_resolver()
        return [(str(address), resolver.port) for address in resolver.nameservers]
    return []


class Client:
    def __init__(self, login: Login, tls: ssl.SSLContext | None) -> None:
        """Loads the system's certificates, which blocks, and connects to nothing. Raises WaitingError."""
        self._tls = tls
        self._name_servers = _name_servers() if SRV in login.options else []
        self._failures: deque[tuple[float, TransientError]] = deque(maxlen=_MAX_REMEMBERED)
        """When and why connections failed, which pymongo's monitors do not keep."""
        self._anonymous = not login.username and "authMechanism" not in login.options
        credentials = {"username": login.username, "password": login.password}
        try:
            self._client = AsyncMongoClient(
                _uri(login),
                **{name: text for name, text in credentials.items() if text},
                tls=tls is not None,  # it takes a CA or a key only from files, so the guard replaces its context
                appname="weir",
                maxPoolSize=POOL_SIZE,
                connectTimeoutMS=2000 * _PATIENCE,
                serverSelectionTimeoutMS=1000 * _PATIENCE,
                serverMonitoringMode="poll",
            )
        except (errors.PyMongoError, ValueError, TypeError):
            refuse("has a database name, a login or options that are not valid together", "the Connection")

    async def count(self, database: str, collection: str, filter_text: str, timeout: float) -> int:
        """Raises TransientError."""
        wanted, limit = read_filter(filter_text), round(timeout * _SERVER_SHARE * 1000)
        with self._explained():
            count = await self._client[database][collection].count_documents(wanted, maxTimeMS=limit)
        if not isinstance(count, int):
            raise TransientError(*_NOT_MONGODB)
        return int(count)

    async def exists(self, database: str, collection: str) -> bool:
        """This form of the command needs no right but `find` on the collection. Raises TransientError."""
        with self._explained():
            reply = await self._client[database].command(
                "listCollections",
                filter={"name": collection},
                nameOnly=True,
                authorizedCollections=True,
                maxTimeMS=round(1000 * _PATIENCE),
                read_preference=self._client.read_preference,
            )
            return bool(reply["cursor"]["firstBatch"])

    def _limited(self) -> AbstractContextManager[None]:
        """Any call may connect, or start the tasks that go on connecting."""
        return limited(
            MAX_REPLY_BYTES,
            tls=self._tls,
            make_vet=_ReplyVet,
            on_failure=lambda error: self._failures.append((time.monotonic(), explain_os_error(error))),
            name_servers=self._name_servers,
            probe_timeout=2 * _PATIENCE,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            with self._limited():
                yield
        except errors.OperationFailure as error:
            if error.code == UNAUTHORIZED and self._anonymous:
                raise TransientError("AuthenticationFailed", "MongoDB error 13: the server needs a login") from None
            raise explain(error.code) from None
        except errors.ServerSelectionTimeoutError:
            raise self._why_no_server(began) from None
        except (errors.ConnectionFailure, OSError) as error:
            raise self._why_broken(error) from None
        except errors.InvalidName:
            raise TransientError("QueryFailed", "the name of the database or the collection is not valid") from None
        except errors.ConfigurationError:
            raise self._why_unusable() from None
        except (errors.PyMongoError, bson.errors.BSONError, LookupError):
            raise TransientError(*_NOT_MONGODB) from None

    @staticmethod
    def _why_broken(error: BaseException) -> TransientError:
        if isinstance(cause := os_cause(error), RefusedError | ssl.SSLCertVerificationError):
            return explain_os_error(cause)
        if isinstance(error, errors.NetworkTimeout):
            return explain_os_error(TimeoutError())
        if isinstance(error, errors.ProtocolError):
            return TransientError(*_NOT_MONGODB)
        return TransientError("Unreachable", "the connection broke; if it always does, check tls, tls.cert and tls.key")

    def _why_unusable(self) -> TransientError:
        try:
            self._client.topology_description.check_compatible()
        except errors.ConfigurationError:
            message = f"the client needs MongoDB {common.MIN_SUPPORTED_SERVER_VERSION} or later; upgrade the server"
            return TransientError("Unsupported", message)
        return TransientError("Unreachable", "the host's SRV records cannot be read")

    def _why_no_server(self, since: float) -> TransientError:
        causes = [TransientError(cause.reason, cause.message) for when, cause in self._failures if when >= since]
        for server in self._client.topology_description.server_descriptions().values():
            if server.error:
                causes.append(self._why_broken(server.error))
            elif not server.is_server_type_known:
                causes.append(explain_os_error(TimeoutError()))
        unfit = TransientError("Unreachable", "no member is primary, or fits replicaSet and readPreference")
        return most_telling(causes or [unfit])

    async def close(self) -> None:
        # It first ends its sessions on the server, which may be silent. They are forgotten by then, so the second
        # call goes straight on to the sockets.
        for _ in range(2):
            with suppress(TimeoutError), self._limited():
                async with asyncio.timeout(1):
                    await self._client.close()
                    break
