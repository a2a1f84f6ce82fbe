"""The two methods of Liiklus that tell offsets."""

from collections.abc import Mapping

from metrics_adapter.sources.grpc.channel import Channel, message_classes
from weir_core.sources.liiklus import LiiklusQuery

_MESSAGES = {
    "Offset": {"partition": "uint32", "offset": "int64"},  # declared unsigned, but an empty partition's is -1
    "GetOffsetsRequest": {"topic": "string", "group": "string", "groupVersion": "uint32"},
    "GetOffsetsResponse": {"offsets": "Offset[]"},
    "GetEndOffsetsRequest": {"topic": "string"},
    "GetEndOffsetsResponse": {"offsets": "Offset[]"},
}


class Liiklus(Channel):
    service, messages, server = "com.github.bsideup.liiklus.LiiklusService", message_classes(_MESSAGES), "Liiklus"

    async def offsets(self, query: LiiklusQuery, timeout: float, login: Mapping[str, str]) -> list[dict[int, int]]:
        """By partition, the offset of the last acknowledged record, and then that of the last record."""
        group = {"group": query.group, "groupVersion": query.group_version}
        found = []
        for method, fields in (("GetOffsets", group), ("GetEndOffsets", {})):
            request = self.messages[f"{method}Request"](topic=query.topic, **fields)
            answer = await self.call(method, request, timeout, login)
            found.append({entry.partition: entry.offset for entry in answer.offsets})
        return found
