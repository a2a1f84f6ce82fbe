"""What a ScaledObject and a ScaledJob have in common."""

from collections.abc import Collection

from weir_core.keda.connections import Use
from weir_core.keda.fields import Field, Item, Report
from weir_core.keda.triggers import Converted

PAUSED = "autoscaling.keda.sh/paused"


def is_on(annotation: Field) -> bool:
    return annotation.value is not None and is_true(annotation.text())


def is_true(annotation: str | None) -> bool:
    """To KEDA, whatever is not a boolean is true."""
    return annotation is not None and annotation.lower() not in ("0", "f", "false")


def report_other_annotations(item: Item, known: Collection[str], holder: str, report: Report) -> None:
    for key, note in item["metadata"]["annotations"].entries().items():
        if key.partition("/")[0].endswith("keda.sh") and key not in known:
            report.lose(note, f"{holder} has no counterpart of this annotation")


def labels_passed_on(labels: dict[str, str], excluded: Field) -> dict[str, str]:
    """Those that KEDA gives to the HPA or the Jobs. `excluded` is the annotation that lists the others."""
    keys = {key.strip() for key in excluded.text().split(",")}
    return {key: value for key, value in labels.items() if key not in keys}


def connection_uses(spec: Field, triggers: list[Converted], report: Report) -> list[Use]:
    uses = [each.use for each in triggers if each.use]
    if spec["pollingInterval"] and not any("refreshInterval" in each.spec for each in uses):
        report.advise(spec["pollingInterval"], "dropped: Weir reads at least as often; see refreshInterval to slow it")
    return uses
