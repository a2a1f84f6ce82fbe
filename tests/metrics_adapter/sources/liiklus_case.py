from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, secret
from tests.metrics_adapter.sources.vendor_apis import GrpcApi, VendorCase

_SERVICE = "/com.github.bsideup.liiklus.LiiklusService"


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


class LiiklusApi(GrpcApi):
    """It writes the bytes of `map<uint32, uint64> offsets = 1` itself, and knows each request by its bytes."""

    def __init__(self, _service):
        self._offsets = {}
        super().__init__(PASSWORD, self._answer_with_offsets)

    def topic(self, last, acknowledged):
        name = uuid4().hex
        self._offsets[f"{_SERVICE}/GetEndOffsets", _field(1, name.encode())] = last
        self._offsets[f"{_SERVICE}/GetOffsets", _field(1, name.encode()) + _field(2, b"g") + b"\x18\x02"] = acknowledged
        return {"topic": name, "group": "g", "groupVersion": 2}

    def _answer_with_offsets(self, method, request, _context):
        offsets = self._offsets.get((method, request), {}).items()
        return b"".join(_field(1, b"\x08" + _varint(at) + b"\x10" + _varint(offset % 2**64)) for at, offset in offsets)


class LiiklusGroup(VendorCase):
    source, stand_in = "liiklus", LiiklusApi

    def connection(self, host, port):
        return {"address": f"{host}:{port}", "bearerToken": secret("password")}

    def filled(self, count):
        return self.api.topic({0: 500 + count, 1: -1, 2: 0}, {0: 500, 2: 0})
