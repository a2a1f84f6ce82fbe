"""One import: from an inventory to Weir's resources, and a report."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from weir_core.keda import authentication, scaled_jobs, scaled_objects
from weir_core.keda.connections import Use, secrets_of, share
from weir_core.keda.environment import Context
from weir_core.keda.fields import Item, Report
from weir_core.keda.inventory import Inventory, Options
from weir_core.keda.output import check_identity
from weir_core.kube.kinds import Kind
from weir_core.located import did_you_mean
from weir_core.resources.declaration import Json
from weir_core.resources.stored import without_nulls
from weir_core.sources.keda.settings import RefusedError

Converter = Callable[[Item, Context], tuple[Json, list[Use]] | None]
"""Gives an object and the Connections that it needs, or None to pass the item over. Raises RefusedError."""


KEDA: Mapping[Kind, Converter] = {
    Kind("keda.sh/v1alpha1", "ScaledObject", "scaledobjects"): scaled_objects.convert,
    Kind("keda.sh/v1alpha1", "ScaledJob", "scaledjobs"): scaled_jobs.convert,
}


class Outcome(NamedTuple):
    documents: list[Json]
    """Connections first."""
    report: Report
    secrets: dict[str, list[str]]
    """Those that need Weir's label, by namespace."""
    found: int
    left_out: int


def convert(inventory: Inventory, converters: Mapping[Kind, Converter], options: Options) -> Outcome:
    context, by_name = Context(inventory, options, Report()), {kind.name: kind for kind in converters}
    items = [item for item in inventory.all() if item.kind in by_name]
    objects, uses, left_out, others = [], [], 0, 0
    for item in items:
        kind = by_name[item.kind]
        try:
            if item.group != kind.api_version.partition("/")[0]:
                item["apiVersion"].refuse(f"must be {kind.api_version}")
            check_identity(item)
            if converted := converters[kind](item, context):
                objects.append(converted[0])
                uses += converted[1]
                for owner in item["metadata"]["ownerReferences"].each() if converters is KEDA else ():
                    context.report.lose(owner, "this owner may make the object again; stop it before you switch")
        except RefusedError as refusal:
            context.report.refuse(item, refusal)
            left_out += 1
    groups, known = {kind.api_version.partition("/")[0] for kind in converters}, (*by_name, *authentication.KINDS)
    for item in inventory.all():
        if (item.group in groups and item.kind not in known) or (
            converters is KEDA and item.group.endswith(".keda.sh")
        ):
            hint = did_you_mean(item.kind, known) if item.group in groups else ""
            context.report.add(item["kind"], "left out", f"Weir has no counterpart of this kind{hint}")
            others += 1
    for item in inventory.replaced:
        if item.kind in by_name or (items and item.kind in authentication.KINDS and item.group == items[0].group):
            context.report.lose(item["kind"], "a later object has the same name, and takes its place")
    connections = share(uses)
    counts = len(items) + others, left_out + others
    return Outcome(without_nulls(connections + objects), context.report, secrets_of(connections), *counts)
