"""Where each library keeps its checkpoints, and the lag that follows from one. Pure."""

import json
from collections.abc import Mapping
from typing import Any

from weir_core.errors import TransientError
from weir_core.sources.azure_event_hubs import EventHubsQuery

_MOST_AHEAD = 10_000
"""What Azure says of a partition can be a little behind what it has delivered."""


def blob_name(query: EventHubsQuery, host: str, hub: str, partition: str) -> str:
    group = query.consumer_group
    return {
        "BlobMetadata": f"{host}/{hub}/{group}/checkpoint/{partition}".lower(),
        "Dapr": f"dapr-{hub}-{group}-{partition}",
        "Legacy": f"{group}/{partition}",
        "LegacyFunctions": f"{host}/{hub}/{group}/{partition}",
        "LegacyGo": partition,
    }[query.checkpoint_format]


def in_lease(content: bytes) -> int | None:
    lease = json.loads(content)
    return sequence_number(lease.get("checkpoint") or lease)


def sequence_number(checkpoint: Mapping[str, Any]) -> int | None:
    """A consumer writes its blob before its first checkpoint, with no offset and a sequence number of 0."""
    fields = {name.lower().replace("_", ""): value for name, value in checkpoint.items()}
    number = fields.get("sequencenumber")
    return None if number is None or (not int(number) and fields.get("offset") in (None, "", "-1")) else int(number)


def lag(partition: Mapping[str, Any], checkpoint: int | None) -> int:
    """Events that retention has removed do not count."""
    first, last = int(partition["begin_sequence_number"]), int(partition["last_enqueued_sequence_number"])
    if checkpoint is not None and checkpoint > last + _MOST_AHEAD:
        message = "a checkpoint is far past its partition's end; delete those of an earlier event hub of this name"
        raise TransientError("CheckpointAhead", message)
    if partition.get("is_partition_empty") or last < 0:
        return 0
    return max(last - max(first - 1, -1 if checkpoint is None else checkpoint), 0)
