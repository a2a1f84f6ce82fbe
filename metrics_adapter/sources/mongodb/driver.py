"""The driver and the source, which load no client library until the first read."""

import asyncio
import time
from dataclasses import replace
from typing import TYPE_CHECKING

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.databases.login import read_login, refuse
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.mongodb import uri
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.net.threads import in_thread
from weir_core.net.tls import client_context
from weir_core.sources.mongodb import MongodbQuery, MongodbSystem

if TYPE_CHECKING:
    from metrics_adapter.sources.mongodb.client import Client


class MongodbSource(PolledSource[MongodbQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(MongodbSystem)
        login = read_login(endpoint, system, uri.PORT, uri.parse)
        if system.srv:
            login = replace(login, tls="on", options={uri.SRV: "true"})
        mechanism = login.options.get("authMechanism")
        if mechanism == "PLAIN" and login.tls != "on":
            refuse("has authMechanism=PLAIN, which sends the password itself; turn TLS on")
        if mechanism == "MONGODB-X509" and not (system.tls and system.tls.cert):
            refuse("has authMechanism=MONGODB-X509, which needs tls.cert and tls.key")
        self._login = login
        self._tls = endpoint.tls_context(system.tls) or client_context() if login.tls == "on" else None
        self._library = Library("mongodb.client", "pymongo", "mongodb")
        self._client: Client | None = None

    async def read(self, query: MongodbQuery, timeout: float) -> Result:
        database = query.database or self._login.database
        if not database:
            return Failure("InvalidConnection", "no database is named; set database in the signal or the Connection")
        module = await self._library.load()
        made = self._client or await in_thread(module.Client, self._login, self._tls)
        client = self._client = self._client or self.own(made)  # another read may have been quicker
        started = time.monotonic()
        async with asyncio.timeout(timeout):
            count = await client.count(database, query.collection, query.filter, timeout)
            if not count and query.on_missing == "Error" and not await client.exists(database, query.collection):
                message = "the collection does not exist; correct the names, or set onMissing: Zero if it comes later"
                return Failure("NotFound", message)
        return Sample(count, started)


class MongodbDriver(Driver[MongodbQuery]):
    trial_query = MongodbQuery(database="weir-doctor", collection="weir-doctor")
    harmless_in_trial = ("NotFound", "AccessDenied")  # the collection does not exist, and no role names it

    def open(self, endpoint: Endpoint) -> MongodbSource:
        return MongodbSource(endpoint)
