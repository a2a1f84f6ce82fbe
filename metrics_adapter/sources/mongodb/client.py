"""A MongoDB client. The only module that imports pymongo and bson."""

import asyncio
import json
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any
from urllib.parse import quote, urlencode

import bson
from bson import json_util
from pymongo import AsyncMongoClient, common, errors, monitoring
from pymongo.asynchronous import pool
from pymongo.network_layer import AsyncNetworkingInterface, PyMongoProtocol

from metrics_adapter.sources.databases.guards import MAX_REPLY_BYTES, vet_scram
from metrics_adapter.sources.databases.login import Address, Login, refuse
from metrics_adapter.sources.mongodb.errors import UNAUTHORIZED, explain
from metrics_adapter.sources.mongodb.uri import SRV
from weir_core.errors import TransientError
from weir_core.net.addresses import AddressPolicy
from weir_core.net.resolving import bracketed, dial, explain_os_error, most_telling

POOL_SIZE = 4
_PATIENCE = 3.0
"""For finding a server. Less than any read's deadline, so that the cause can be named."""
_SERVER_SHARE = 0.8
_MAX_REMEMBERED = 64
_NOT_MONGODB = ("BadResponse", "the answer is not MongoDB's, or is too large; check the host and the port")

logging.getLogger("pymongo").setLevel(logging.CRITICAL + 1)  # it quotes commands and replies


class _Protocol(PyMongoProtocol):  # type: ignore[misc]
    def __init__(self, timeout: float | None) -> None:
        super().__init__(timeout)
        self._max_message_size = MAX_REPLY_BYTES

    async def read(self, request_id: int | None, max_message_size: int) -> Any:
        data, operation = await super().read(request_id, MAX_REPLY_BYTES)
        if b"payload\0" in (reply := bytes(data)):
            vet_scram(reply)
        return data, operation


class _Gate(monitoring.ServerListener):  # type: ignore[misc]
    """Makes all of one client's connections. It poses as a listener, because those reach every pool's options."""

    def __init__(self, tls: ssl.SSLContext | None, policy: AddressPolicy) -> None:
        self._tls, self._policy = tls, policy
        self.failures: dict[Address, TransientError] = {}

    async def connect(self, address: Address, timeout: float | None) -> Any:
        host, port = address
        try:
            connection = await dial(host, port, self._policy, _PATIENCE)
            pair = await asyncio.get_running_loop().create_connection(
                lambda: _Protocol(timeout),
                sock=connection,
                ssl=self._tls,
                server_hostname=host if self._tls else None,
                ssl_handshake_timeout=2 * _PATIENCE if self._tls else None,
            )
        except (TransientError, OSError) as error:
            if len(self.failures) >= _MAX_REMEMBERED:
                self.failures.clear()
            failure = explain_os_error(error) if isinstance(error, OSError) else error
            if isinstance(error, ConnectionAbortedError):  # how asyncio ends a handshake that takes too long
                failure = explain_os_error(TimeoutError())
            self.failures[address] = TransientError(failure.reason, failure.message)
            raise (TimeoutError if failure.reason == "Timeout" else ConnectionError) from None
        self.failures.pop(address, None)
        return AsyncNetworkingInterface(pair)

    def _ignore(self, event: object) -> None:
        pass

    opened = description_changed = closed = _ignore


async def _through_the_gate(address: Address, options: Any, *_: object) -> Any:
    (gate,) = (listener for listener in options._event_listeners.event_listeners() if isinstance(listener, _Gate))
    return await gate.connect(address, options.socket_timeout)


# pymongo has no hook for sockets or for a TLS context. Every pool and monitor connects through this one function.
if not hasattr(pool, "_configured_protocol_interface"):
    raise ImportError("this version of pymongo would connect without Weir's address checks")
pool._configured_protocol_interface = _through_the_gate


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


class Client:
    def __init__(self, login: Login, tls: ssl.SSLContext | None, policy: AddressPolicy) -> None:
        """Does no I/O. Raises WaitingError."""
        self._gate = _Gate(tls, policy)
        self._anonymous = not login.username and "authMechanism" not in login.options
        credentials = {"username": login.username, "password": login.password}
        try:
            self._client = AsyncMongoClient(
                _uri(login),
                **{name: text for name, text in credentials.items() if text},
                tls=False,  # the gate adds it
                event_listeners=[self._gate],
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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except errors.OperationFailure as error:
            if error.code == UNAUTHORIZED and self._anonymous:
                raise TransientError("AuthenticationFailed", "MongoDB error 13: the server needs a login") from None
            raise explain(error.code) from None
        except errors.ServerSelectionTimeoutError:
            raise self._why_no_server() from None
        except errors.ConnectionFailure as error:
            raise self._why_broken(error) from None
        except errors.InvalidName:
            raise TransientError("QueryFailed", "the name of the database or the collection is not valid") from None
        except errors.ConfigurationError:
            raise self._why_unusable() from None
        except (errors.PyMongoError, bson.errors.BSONError, LookupError):
            raise TransientError(*_NOT_MONGODB) from None

    @staticmethod
    def _why_broken(error: BaseException) -> TransientError:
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

    def _why_no_server(self) -> TransientError:
        causes = []
        for address, server in self._client.topology_description.server_descriptions().items():
            if failure := self._gate.failures.get(address):
                causes.append(TransientError(failure.reason, failure.message))
            elif server.error:
                causes.append(self._why_broken(server.error))
            elif not server.is_server_type_known:
                causes.append(explain_os_error(TimeoutError()))
        unfit = TransientError("Unreachable", "no member is primary, or fits replicaSet and readPreference")
        return most_telling(causes or [unfit])

    async def close(self) -> None:
        # It first ends its sessions on the server, which may be silent. They are forgotten by then, so the second
        # call goes straight on to the sockets.
        for _ in range(2):
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._client.close()
                    break
