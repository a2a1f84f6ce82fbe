"""The number under a key, from whichever member of an etcd cluster answers."""

import json
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from metrics_adapter.sources.redial import DIAL_TIMEOUT
from metrics_adapter.sources.rest import no_data
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.logins.oauth import without_newline
from weir_core.net.http import HttpClient, Reply, encode_url
from weir_core.net.renewal import Renewed
from weir_core.net.resolving import most_telling
from weir_core.sources.etcd import EtcdQuery, EtcdSystem

_TOKEN_LIFETIME = 240.0
"""etcd does not say. Its default is five minutes."""
_TRIES = 3
_REFUSED = ("AuthenticationFailed", "etcd refuses the login; check username and password")
_NOT_ETCD = ("BadResponse", "the answer is not that of etcd's v3 gateway; check the addresses")


def interpret(reply: Reply, query: EtcdQuery, started: float) -> Result:
    try:
        answer = reply.json()
        if "revision" not in answer["header"]:
            raise TypeError
        values = [b64decode(entry.get("value", "")) for entry in answer.get("kvs", ())]
    except (AttributeError, LookupError, TypeError, ValueError):
        return Failure(*_NOT_ETCD)
    if not values:
        return no_data(query.on_empty, started, "there is no such key", "NotFound")
    try:
        return Sample(float(values[0]), started)
    except ValueError:
        return Failure("WrongResultType", "the key's value is not a number")


class EtcdSource(PolledSource[EtcdQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        system = endpoint.system(EtcdSystem)
        self._members = [encode_url(url.rstrip("/")) for url in system.addresses]
        self._http = self.own(HttpClient(endpoint.policy, endpoint.tls_context(system.tls)))
        login = {"name": system.username, "password": system.password}
        self._login = {key: without_newline(endpoint.text(part)) for key, part in login.items() if part}
        self._token = self.own(Renewed(self._log_in))

    async def _post(self, path: str, body: object, timeout: float, headers: Mapping[str, str] | None = None) -> Reply:
        """A member that is silent or has no leader goes to the back, so the next request does not wait for it."""
        members, failures = self._members[:_TRIES], []
        for member in members:
            try:
                reply = await self._http.request(
                    "POST",
                    member + path,
                    timeout=timeout / len(members),
                    headers=headers,
                    body=json.dumps(body).encode(),
                )
                if reply.status < 500:
                    return reply
                reply.raise_for_status()
            except TransientError as error:
                failures.append(error)
                self._members = sorted(self._members, key=member.__eq__)
        raise most_telling(failures)

    async def _log_in(self) -> tuple[str, float]:
        reply = await self._post("/v3/auth/authenticate", self._login, DIAL_TIMEOUT)
        if b"authentication is not enabled" in reply.body:
            return "", _TOKEN_LIFETIME
        if reply.status == 400:
            raise TransientError(*_REFUSED)
        reply.raise_for_status()
        answer = reply.json()
        if not isinstance(answer, dict) or not isinstance(answer.get("token"), str):
            raise TransientError(*_NOT_ETCD)
        return answer["token"], _TOKEN_LIFETIME

    async def read(self, query: EtcdQuery, timeout: float) -> Result:
        started, token = time.monotonic(), await self._token.get() if self._login else ""
        key = b64encode(query.key.encode()).decode()
        reply = await self._post("/v3/kv/range", {"key": key}, timeout, {"Authorization": token} if token else None)
        if reply.status == 400 and b"CommonName" in reply.body:
            return Failure("AuthenticationFailed", "etcd's gateway takes no client certificate that has a common name")
        if reply.status == 401 or (reply.status == 400 and b"etcdserver" in reply.body):
            self._token.refused()
            return Failure(*_REFUSED)
        reply.raise_for_status()
        return interpret(reply, query, started)


class EtcdDriver(Driver[EtcdQuery]):
    trial_query = EtcdQuery(key="weir-doctor", on_empty="Zero")
    harmless_in_trial = ("AccessDenied",)

    def open(self, endpoint: Endpoint) -> EtcdSource:
        return EtcdSource(endpoint)
