"""kubectl's flags, and the connection that they describe."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from weir_core.errors import WeirError

if TYPE_CHECKING:
    from weir_core.kube.client import Kube

T = TypeVar("T")
Work = Callable[["Kube", str], Awaitable[T]]
"""Takes the cluster and the namespace."""


def run(work: Work[T], kubeconfig: Path | None, context: str | None, namespace: str | None, agent: str = "weir") -> T:
    """With no `namespace`, the work gets the context's."""
    from weir_core.kube.client import Kube

    async def connected() -> T:
        kube = await Kube.connect(kubeconfig, context, agent=agent)
        try:
            return await work(kube, namespace or kube.namespace)
        finally:
            await kube.close()

    return asyncio.run(connected())


def bare(text: str | None) -> str | None:
    """kubectl takes `-n=shop` too."""
    return text and text.removeprefix("=")


def completions(fetch: Work[list[str]], context: typer.Context, start: str) -> list[str]:
    given = context.params
    place = (given.get("kubeconfig"), given.get("context"), bare(given.get("namespace")))
    try:
        names = run(lambda kube, namespace: asyncio.wait_for(fetch(kube, namespace), 3), *place)
    except (WeirError, TimeoutError):
        return []
    return [name for name in names if name.startswith(start)]


def _complete_namespaces(ctx: typer.Context, incomplete: str) -> list[str]:
    async def fetch(kube: "Kube", _: str) -> list[str]:
        return [each["metadata"]["name"] for each in (await kube.get("/api/v1/namespaces"))["items"]]

    return completions(fetch, ctx, incomplete)


Namespace = Annotated[
    str | None,
    typer.Option(
        "--namespace", "-n", callback=bare, autocompletion=_complete_namespaces, help="The context's by default."
    ),
]
Everywhere = Annotated[bool, typer.Option("--all-namespaces", "-A", help="Look in every namespace.")]
Context = Annotated[str | None, typer.Option("--context", help="The kubeconfig's context to use.")]
Kubeconfig = Annotated[Path | None, typer.Option("--kubeconfig", help="By default $KUBECONFIG, else ~/.kube/config.")]
