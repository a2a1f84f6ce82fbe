"""Kafka Connect's REST API. A connector's config holds passwords, so none of it goes into an error or a log."""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from weir_core.endpoint import Endpoint
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.logins.http_system import HttpSystemClient
from weir_core.net.http import Reply
from weir_core.net.large_replies import decode
from weir_core.sources.kafka_connect import ConnectSystem

_READ_TIMEOUT = 5.0
_WRITE_TIMEOUT = 20.0
_MASKED = re.compile(r"\*{2,}|\[hidden\]")
_STRIMZI_SERVICE = re.compile(r"https?://[^./]+-connect-api[.:]")
_STRIMZI_POLICY = (
    "under use-connector-resources Strimzi's NetworkPolicy shuts Weir out; if so, add one beside the KafkaConnect with "
    "podSelector: {matchLabels: {strimzi.io/name: NAME-connect}}, ingress: [{ports: [{port: 8083}], from: "
    "[{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: WEIR_NAMESPACE}}, "
    "podSelector: {matchLabels: {app.kubernetes.io/name: weir}}}]}]"
)

Config = dict[str, str | None]


@dataclass(frozen=True)
class ConnectorStatus:
    state: str
    worker: str
    tasks: tuple[str, ...]
    """Each task's state."""
    is_source: bool = False

    @property
    def settled(self) -> bool:
        return self.state == "RUNNING" and all(task == "RUNNING" for task in self.tasks)


def configured_tasks(config: Config) -> int | None:
    """None if `tasks.max` is a placeholder, which only Connect can resolve."""
    text = str(config.get("tasks.max") or "1").strip()
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 10 else None


class ConnectClient:
    def __init__(self, endpoint: Endpoint) -> None:
        system = endpoint.system(ConnectSystem)
        self._http = HttpSystemClient(endpoint, system)
        self._may_replace = system.allow_config_replace

    async def config(self, name: str) -> Config:
        config = await _json(_checked(name, await self._request("GET", _path(name, "config"), _READ_TIMEOUT)))
        if not isinstance(config, dict) or not all(isinstance(value, str | None) for value in config.values()):
            raise _not_connect()
        return config

    async def status(self, name: str) -> ConnectorStatus:
        reply = await self._request("GET", _path(name, "status"), _READ_TIMEOUT)
        if reply.status == 404:  # a connector has no status until it first starts; only its config shows if it exists
            return ConnectorStatus("UNASSIGNED", "", ())
        return parse_status(await _json(_checked(name, reply)))

    async def connectors(self, timeout: float) -> dict[str, tuple[Config, ConnectorStatus]]:
        """Every connector that has started at least once."""
        reply = await self._request("GET", "/connectors?expand=status&expand=info", timeout)
        reply.raise_for_status()
        try:
            listing = (await _json(reply)).items()
            return {name: (dict(both["info"]["config"]), parse_status(both["status"])) for name, both in listing}
        except (KeyError, TypeError, AttributeError, ValueError):
            raise _not_connect() from None

    async def set_tasks(self, name: str, count: int) -> None:
        """Set `tasks.max` and nothing else. Never creates the connector."""
        change: Config = {"tasks.max": str(count)}
        reply = await self._write("PATCH", name, change)
        if reply.status == 405:  # before Kafka 3.8
            reply = await self._replace_config(name, change)
        if reply.status == 400:
            raise WaitingError(
                "ConnectorConfigRejected",
                f"Connect refuses to change connector {name!r} (HTTP 400), because its config as a whole does not "
                "validate; check it with PUT /connector-plugins/CLASS/config/validate",
            )
        _checked(name, reply)

    async def _replace_config(self, name: str, change: Config) -> Reply:
        """PUT has no precondition, so read at the last moment, and undo it if it made the connector anew."""
        if not self._may_replace:
            raise WaitingError(
                "PatchUnsupported",
                "this Connect cluster has no PATCH, and writing a whole config back can undo someone's edit; "
                "upgrade to Kafka 3.8, or set kafkaConnect.allowConfigReplace in the Connection",
            )
        config = await self.config(name)
        if any(value and _MASKED.fullmatch(value) for value in config.values()):
            raise WaitingError(
                "ConnectorConfigMasked",
                f"this Connect cluster has no PATCH and masks secrets, so a PUT of connector {name!r} would "
                "overwrite them; upgrade to Kafka 3.8, or use config-provider placeholders",
            )
        reply = await self._write("PUT", name, config | change)
        if reply.status == 201:
            undo = await self._request("DELETE", _path(name), _WRITE_TIMEOUT)
            if undo.status not in (204, 404):
                message = f"connector {name!r} was deleted during a write, which made it anew; delete it again"
                raise WaitingError("ConnectorRecreated", message)
            raise _not_found(name)
        return reply

    async def _write(self, method: str, name: str, config: Config) -> Reply:
        return await self._request(method, _path(name, "config"), _WRITE_TIMEOUT, json.dumps(config).encode())

    async def _request(self, method: str, path: str, timeout: float, body: bytes | None = None) -> Reply:
        try:
            content_type = "application/json" if body else ""
            return await self._http.request(method, path, timeout=timeout, body=body, content_type=content_type)
        except TransientError as error:
            if error.reason in ("Timeout", "Unreachable") and _STRIMZI_SERVICE.match(self._http.url):
                raise TransientError(error.reason, f"{error.message}; {_STRIMZI_POLICY}") from None
            raise

    async def close(self) -> None:
        await self._http.close()


_STATES = frozenset({"RUNNING", "UNASSIGNED", "RESTARTING", "PAUSED", "STOPPED", "FAILED"})


def parse_status(document: Any) -> ConnectorStatus:
    def state(part: Any) -> str:
        return str(part["state"]) if part["state"] in _STATES else "UNASSIGNED"

    try:
        worker = str(document["connector"].get("worker_id") or "")[:300]
        tasks = tuple(map(state, document["tasks"]))
        return ConnectorStatus(state(document["connector"]), worker, tasks, document.get("type") == "source")
    except (KeyError, TypeError, AttributeError):
        raise _not_connect() from None


def _path(name: str, part: str = "") -> str:
    if re.search(r"[/%{}\\\x00-\x1f]", name) or name in (".", ".."):
        raise InvalidError(
            "ConnectorNameUnaddressable",
            f"Connect's REST API cannot address a connector named {name!r}; "
            "recreate it under a name without /, %, \\ or braces",
        )
    return f"/connectors/{quote(name, safe='')}" + (f"/{part}" if part else "")


def _checked(name: str, reply: Reply) -> Reply:
    # An ingress with no backend answers 404 too, and so does a worker that is still starting.
    if reply.status == 404 and reply.body.lstrip().startswith(b"{") and b"HTTP 404" not in reply.body:
        raise _not_found(name)
    if reply.status == 409:
        raise TransientError("Rebalancing", "the Connect cluster is rebalancing (HTTP 409)")
    reply.raise_for_status()
    return reply


async def _json(reply: Reply) -> Any:
    return await decode(len(reply.body), reply.json)


def _not_found(name: str) -> WaitingError:
    return WaitingError("ConnectorNotFound", f"connector {name!r} does not exist; create it or mend the name")


def _not_connect() -> TransientError:
    return TransientError("BadResponse", "the answer is not Kafka Connect's; check the URL")
