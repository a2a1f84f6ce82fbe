"""As much of AMQP 1.0's types as management requests need.

Azure's SDK allocates whatever size or count a server states, so a Connection's server could fill the adapter's memory.
"""

import struct
from typing import Any, NamedTuple

_CONSTANTS: dict[int, Any] = {0x40: None, 0x41: True, 0x42: False, 0x43: 0, 0x44: 0, 0x45: ()}
_SIGNED = (0x51, 0x54, 0x55, 0x61, 0x71, 0x81, 0x83)
_WIDTHS = {0x5: 1, 0x6: 2, 0x7: 4, 0x8: 8, 0x9: 16}


class Symbol(str):
    __slots__ = ()


class Described(NamedTuple):
    code: Any
    value: Any


def encode(value: object) -> bytes:
    """An int is a uint."""
    match value:
        case None | bool():
            return {None: b"\x40", True: b"\x41", False: b"\x42"}[value]
        case int():
            return struct.pack(">BI", 0x70, value % 2**32)
        case Described(code, inner):
            return bytes([0x00, 0x53, code]) + encode(inner)
        case bytes():
            return _sized(0xB0, value)
        case str():
            return _sized(0xB3 if isinstance(value, Symbol) else 0xB1, value.encode())
        case dict():
            return _compound(0xD1, [part for pair in value.items() for part in pair])
    assert isinstance(value, list)
    return _compound(0xD0, value)


def _sized(code: int, data: bytes) -> bytes:
    return struct.pack(">BI", code, len(data)) + data


def _compound(code: int, items: list[object]) -> bytes:
    return _sized(code, struct.pack(">I", len(items)) + b"".join(map(encode, items)))


class Decoder:
    """Its work goes with the data's length. A number that is no integer comes as its bits. Raises ValueError."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.rest = memoryview(data)

    def value(self) -> Any:
        try:
            return self._next()
        except (RecursionError, TypeError):  # too deep, or a list as a map's key
            raise ValueError from None

    def _next(self) -> Any:
        code = self._number(1)
        return self._of_type(code) if code else Described(self._next(), self._next())

    def _take(self, count: int) -> memoryview:
        if count > len(self.rest):
            raise ValueError
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def _number(self, width: int, *, signed: bool = False) -> int:
        return int.from_bytes(self._take(width), signed=signed)

    def _of_type(self, code: int) -> Any:
        family = code >> 4
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if family in _WIDTHS:
            return self._number(_WIDTHS[family], signed=code in _SIGNED)
        if family < 0xA:
            raise ValueError
        width = 4 if family & 1 else 1
        data = self._take(self._number(width))
        if family < 0xC:
            return str(data, "utf-8") if code & 0xF else bytes(data)
        inner = Decoder(data)
        count = inner._number(width)
        if family >= 0xE:
            return inner._array(count)
        items = [inner._next() for _ in range(count)]
        return dict(zip(items[::2], items[1::2], strict=True)) if code & 1 else items

    def _array(self, count: int) -> list[Any]:
        if count > len(self.rest):  # items may take no room at all
            raise ValueError
        code = self._number(1) if count else 0
        return [self._of_type(code) for _ in range(count)]
