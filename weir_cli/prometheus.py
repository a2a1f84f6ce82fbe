"""How a command finds the Prometheus that scrapes Weir."""

import os
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weir_core.errors import InvalidError, TransientError, WeirError

if TYPE_CHECKING:
    from weir_core.endpoint import Endpoint
    from weir_core.kube.client import Kube
    from weir_core.prometheus import QueryApi
    from weir_core.ranges import RangeSeries

_CURE = "give --prometheus URL, for example through kubectl port-forward"
_FLAG = "--history-connection="
_SERVICE_URL = re.compile(r"(https?)://([-a-z0-9]+)\.([-a-z0-9]+)\.svc(?:\.[-a-z0-9.]*)?(?::([0-9]+))?(/.*)?")

Url = Annotated[
    str | None,
    typer.Option(
        "--prometheus",
        metavar="URL",
        envvar="WEIR_PROMETHEUS",
        help="The Prometheus that scrapes Weir. By default that of the chart value history.clusterConnection.",
    ),
]
Header = Annotated[
    list[str] | None,
    typer.Option("--header", metavar="'NAME: VALUE'", help="A header for --prometheus, or @FILE with one a line."),
]


def read_headers(given: Sequence[str]) -> dict[str, str]:
    lines: list[str] = []
    for entry in given:
        try:
            lines += Path(entry[1:]).read_text("utf-8-sig").splitlines() if entry[:1] == "@" else [entry]
        except OSError as error:
            raise typer.BadParameter(f"--header: cannot read {entry[1:]}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise typer.BadParameter(f"--header: {entry[1:]} is not UTF-8 text") from None
    parts = [line.partition(":") for line in lines if line.strip()]
    if not all(colon for _, colon, _ in parts):
        raise typer.BadParameter("--header must be like 'NAME: VALUE'")
    return {name.strip(): value.strip() for name, _, value in parts}


@asynccontextmanager
async def connect(url: str | None, header: Sequence[str] | None, kube: "Kube | None") -> AsyncIterator["QueryApi"]:
    """The Prometheus at `url`, or else the one that the adapter reads history from. Raises WeirError."""
    from weir_core.prometheus import ServiceProxy
    from weir_core.ranges import command_line_client, endpoint_of

    if url:
        endpoint = endpoint_of(url, read_headers(header or ()))
    elif header:
        raise typer.BadParameter("--header needs --prometheus")
    else:
        assert kube is not None
        try:
            endpoint = await _history_endpoint(kube)
        except WeirError as error:
            raise WeirError(error.reason, f"cannot find Prometheus: {error.message}; {_CURE}") from None
        if path := _proxy_path(endpoint):
            yield ServiceProxy(kube, path)
            return
    client = command_line_client(endpoint)
    try:
        yield client
    except TransientError as error:
        if error.reason != "Unreachable":
            raise
        cure = "check --prometheus" if url else _CURE
        raise TransientError(error.reason, f"Prometheus: {error.message}; {cure}") from None
    finally:
        await client.close()


async def instant(server: "QueryApi", query: str, at: float, timeout: float = 60) -> list["RangeSeries"]:
    """A vector gives one point a series, and a range selector its raw samples."""
    from weir_core.prometheus import reading_answer
    from weir_core.ranges import parse_range

    document = (await server.ask("query", {"query": query, "time": f"{at:.3f}"}, timeout)).json()
    with reading_answer("query API"):
        if (data := document.get("data") or {}).get("resultType") == "vector":
            series = [{"metric": each["metric"], "values": [each["value"]]} for each in data["result"] or ()]
            data |= {"resultType": "matrix", "result": series}
    return parse_range(document)


async def _history_endpoint(kube: "Kube") -> "Endpoint":
    """It is read with the user's own rights, its Secrets too."""
    from weir_core.endpoint import Endpoint
    from weir_core.kube import kinds
    from weir_core.kube.secrets import texts_of
    from weir_core.net.addresses import DENIED_BY_DEFAULT, AddressPolicy
    from weir_core.resources.connection import ClusterConnectionSpec, values_in
    from weir_core.resources.stored import Stored
    from weir_core.stores.credentials import Credentials, fetched_in, new_slots

    named = [
        (argument.removeprefix(_FLAG), deployment["metadata"]["namespace"])
        async for deployment in kube.list(
            kinds.DEPLOYMENT.path(await _weir_namespace(kube)), {"labelSelector": "app.kubernetes.io/name=weir"}
        )
        for argument in deployment["spec"]["template"]["spec"]["containers"][0].get("args") or ()
        if argument.startswith(_FLAG)
    ]
    if not named:
        raise InvalidError("NoHistoryConnection", "the chart value history.clusterConnection is not set")
    name, home = named[-1]
    spec = Stored.read(ClusterConnectionSpec, await kube.get(kinds.CLUSTER_CONNECTION.path("", name))).spec
    if spec.prometheus is None:
        raise InvalidError("WrongConnection", f"ClusterConnection {name} is not for prometheus")
    texts = {}
    for _, value in values_in(spec, "spec"):
        if ref := value.reference:
            kind = kinds.SECRET if value.secret_key_ref else kinds.CONFIG_MAP
            holder = await kube.get(kind.path(ref.namespace or home, ref.name))
            data = texts_of(holder) if value.secret_key_ref else holder.get("data") or {}
            if ref.key not in data:
                raise InvalidError("KeyNotFound", f"{holder['kind']} {ref.name} has no key {ref.key!r}")
            texts[value] = data[ref.key]
    if wanted := fetched_in(spec, f"ClusterConnection {name}"):
        anywhere = AddressPolicy.parse(allow=DENIED_BY_DEFAULT)
        credentials = Credentials(Endpoint(spec, texts, shared=True), anywhere, kube, home, new_slots())
        try:
            await credentials.first_reads(wanted)
            texts |= credentials.texts(wanted)
        finally:
            await credentials.close()
    return Endpoint(spec, texts, shared=True)


async def _weir_namespace(kube: "Kube") -> str:
    """From the APIService, since anyone can label a Deployment as Weir's."""
    from weir_core.kube import kinds

    api = await kube.get(kinds.API_SERVICE.path("", "v1alpha1.metrics.weir.dev"))
    return str(api["spec"]["service"]["namespace"])


def _proxy_path(endpoint: "Endpoint") -> str | None:
    """From outside the cluster, a Service is reached through the API server, which passes on no login."""
    system = endpoint.spec.prometheus
    assert system is not None
    found = _SERVICE_URL.fullmatch(system.url or "")
    if (
        not found
        or "KUBERNETES_SERVICE_HOST" in os.environ
        or system.model_dump(exclude_defaults=True).keys() != {"url"}
    ):
        return None
    scheme, name, namespace, port, path = found.groups("")
    port = port or ("443" if scheme == "https" else "80")
    return f"/api/v1/namespaces/{namespace}/services/{scheme}:{name}:{port}/proxy{path.rstrip('/')}"
