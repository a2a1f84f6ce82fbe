"""Reading what an import needs from a cluster. It only reads, and never a Secret."""

import asyncio
from collections.abc import Iterable, Mapping

from weir_core.errors import InvalidError
from weir_core.keda.conversion import Converter, Outcome, convert
from weir_core.keda.inventory import Inventory, Options, Wanted, from_cluster
from weir_core.kube.client import ApiError, Kube
from weir_core.kube.kinds import Kind, discovery_path
from weir_core.located import Located

_AT_ONCE = 16


async def list_all(kube: Kube, wanted: Iterable[Kind], namespace: str) -> list[Located]:
    """The first kind must be installed."""
    found: list[Located] = []
    for index, kind in enumerate(wanted):
        try:
            found += [from_cluster(kind.api_version, kind.name, item) async for item in kube.list(kind.path(namespace))]
        except ApiError as error:
            if error.status != 404:
                raise
            if not index:
                raise InvalidError("NotInstalled", f"this cluster has no kind {kind.name}; see --context") from None
    return found


async def list_add_ons(kube: Kube, namespace: str) -> tuple[list[Located], list[str]]:
    """The objects of the groups under keda.sh, such as HTTPScaledObjects, and the kinds that may not be listed."""
    found, forbidden = [], []
    for group in (await kube.get("/apis"))["groups"]:
        version = group["preferredVersion"]["groupVersion"]
        page = await kube.find(discovery_path(version)) if group["name"].endswith(".keda.sh") else None
        for each in (page or {}).get("resources", ()):
            if "/" not in each["name"] and (each["namespaced"] or not namespace):
                try:
                    found += await list_all(kube, [Kind(version, each["kind"], each["name"])], namespace)
                except ApiError as error:
                    if error.status != 403:
                        raise
                    forbidden.append(each["kind"])
    return found, forbidden


async def convert_with(
    kube: Kube, inventory: Inventory, converters: Mapping[Kind, Converter], options: Options
) -> Outcome:
    """Fetches just what the conversion looks for, and converts again until it looks for nothing new."""
    asked: set[Wanted] = set()
    plurals: dict[str, dict[str, str]] = {}

    async def fetch(wanted: Wanted) -> list[Located]:
        if not (plural := plurals[wanted.api_version].get(wanted.kind)):
            return []
        kind = Kind(wanted.api_version, wanted.kind, plural)
        document = await kube.find(kind.path(wanted.namespace, wanted.name))
        return [from_cluster(kind.api_version, kind.name, document)] if document else []

    while True:
        outcome = convert(inventory, converters, options)
        if not (missed := sorted(inventory.missed - asked)):
            return outcome
        asked.update(missed)
        for version in {each.api_version for each in missed} - plurals.keys():
            resources = (await kube.find(discovery_path(version)) or {}).get("resources", ())
            plurals[version] = {each["kind"]: each["name"] for each in resources if "/" not in each["name"]}
        for start in range(0, len(missed), _AT_ONCE):
            for documents in await asyncio.gather(*map(fetch, missed[start : start + _AT_ONCE])):
                inventory.add(documents)
