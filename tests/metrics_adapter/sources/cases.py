"""What a source gives the shared suite, and the means to read from it as the adapter does."""

from importlib import import_module
from pathlib import Path

import pytest

from tests.metrics_adapter.sources import harness
from tests.metrics_adapter.sources.harness import CANARY, secret
from weir_core.endpoint import Endpoint
from weir_core.resources.connection import ConnectionSpec, values_in
from weir_core.resources.signal import Question

__all__ = ["CANARY", "PASSWORD", "Case", "Reader", "all_cases", "endpoint", "group", "secret"]

PASSWORD = f"{CANARY}-horse"


class Case:
    """One way to use one source. `test_contract` says how to write one."""

    source = ""
    """Its key in a signal and in a Connection, as the user writes it."""
    service = None
    """The `servers.Service` subclass. `self.server` is the running one."""
    secrets = (("password", PASSWORD),)
    """What each `secret(key)` holds: pairs, a dict or a property. Put CANARY in them wherever the server allows."""
    empty_gives = 0
    """The value, or the reason, for `empty()`."""
    refused_with = "AuthenticationFailed"
    """The reason for `wrong_secrets()`."""
    keeps_connections = True
    """False for a server that closes the connection after each answer."""

    def __init__(self, server):
        self.server = server

    @property
    def port(self):
        """The server's port on 127.0.0.1."""
        return self.server.ports["main"]

    def connection(self, host, port):
        """What goes under the source's key in a Connection to `host` and `port`."""
        raise NotImplementedError

    def secrets_for(self, host, port):
        """Override it if a secret holds the address, as a connection string does."""
        return dict(self.secrets)

    def wrong_secrets(self, host, port):
        """Secrets that the server refuses."""
        right = self.secrets_for(host, port)
        return {key: text.replace(PASSWORD, f"{CANARY}-wrong") for key, text in right.items()}

    def filled(self, count):
        """Make a new queue, table or key whose value is `count`, and return the query for it. It runs in a thread."""
        raise NotImplementedError

    def empty(self):
        return self.filled(0)

    def behind_the_relay(self):
        """The names of the processes that the client reaches directly, since the server advertises their addresses.

        The suite freezes them for "hanging", and kills and respawns them for "down".
        """
        return ()

    def endpoint(self, host="127.0.0.1", port=None, *, wrong=False):
        address = (host, port or self.port)
        secrets = self.wrong_secrets(*address) if wrong else self.secrets_for(*address)
        return endpoint(self.source, self.connection(*address), secrets)


def all_cases():
    """Every class in a `*_case.py` that has a source and a service, and whose name does not start with `_`."""
    paths = sorted(Path(__file__).parent.glob("*_case.py"))
    return [
        case
        for module in (import_module(f"tests.metrics_adapter.sources.{path.stem}") for path in paths)
        for name, case in vars(module).items()
        if isinstance(case, type) and issubclass(case, Case) and case.__module__ == module.__name__
        if case.source and case.service and not name.startswith("_")
    ]


def group(service):
    """The mark that keeps a server's tests in one worker, so that it starts once. It also says if it is heavy."""
    return pytest.mark.xdist_group(service.__name__, heavy=service.heavy)


def endpoint(source, system, secrets=None, *, shared=False):
    spec = ConnectionSpec.parse({source: system, "refreshInterval": "1s"})
    texts = {value: secrets[value.reference.key] for _, value in values_in(spec, "spec") if value.reference}
    return Endpoint(spec, texts, shared)


class Reader(harness.Reader):
    """Reads through Queries. A query is JSON as under the source's key in a signal, or a model."""

    def watch(self, where, query):
        if isinstance(query, dict):
            query = Question.parse({ConnectionSpec.model_fields[where.spec.system].alias: query}).query
        return self.probes.acquire(where, query)
