"""A server that speaks as much of TDS 7.4 as a query needs, and has SQLite run the queries."""

import re
import socketserver
import sqlite3
import ssl
import struct
import threading
from contextlib import closing, suppress
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.databases import DatabaseCase
from tests.metrics_adapter.sources.vendor_apis import VendorCase

_BATCH, _REPLY, _LOGIN, _PRELOGIN = 0x01, 0x04, 0x10, 0x12
_ON, _NOT_SUPPORTED, _REQUIRED = 1, 2, 3
_MORE, _FAILED, _COUNTED = 0x01, 0x02, 0x10
_TRANSACTION = b"\x07" * 8


def _text(text, length="B"):
    return struct.pack(f"<{length}", len(text)) + text.encode("utf-16-le")


def _token(kind, content):
    return struct.pack("<BH", kind, len(content)) + content


def _done(status=0, rows=0):
    return struct.pack("<BHHQ", 0xFD, status, 0, rows)


def _errors(*numbers):
    tail = _text(PASSWORD, "H") + _text("server") + _text("") + struct.pack("<I", 1)
    return b"".join(_token(0xAA, struct.pack("<IBB", number, 1, 14) + tail) for number in numbers) + _done(_FAILED)


def _cell(value):
    """Its column's type, and its bytes. A float goes as DECIMAL(18, 2)."""
    if isinstance(value, str):
        data = value.encode("utf-16-le")
        return b"\xe7\x40\x1f\x09\x04\xd0\x00\x34", struct.pack("<H", len(data)) + data
    if isinstance(value, float):
        return b"\x6a\x09\x12\x02", struct.pack("<BBQ", 9, 1, round(value * 100))
    return b"\x26\x04", b"\x00" if value is None else struct.pack("<Bi", 4, value)


def _result(cursor, status):
    rows = cursor.fetchall()
    first = rows[0] if rows else [None] * len(cursor.description)
    columns = struct.pack("<BH", 0x81, len(first)) + b"".join(b"\0\0\0\0\1\0" + _cell(it)[0] + b"\0" for it in first)
    cells = b"".join(b"\xd1" + b"".join(_cell(it)[1] for it in row) for row in rows)
    return columns + cells + _done(status | _COUNTED, len(rows))


class _Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.tls, self.incoming, self.outgoing = None, ssl.MemoryBIO(), ssl.MemoryBIO()
        with suppress(OSError, EOFError):
            if self.greet() and self.log_in():
                while True:
                    message = self.receive(_BATCH)
                    self.send(self.run(message[struct.unpack_from("<I", message)[0] :].decode("utf-16-le")))

    def read(self, size):
        data = b""
        while len(data) < size:
            if self.tls:
                with suppress(ssl.SSLWantReadError):
                    data += self.tls.read(size - len(data))
                    continue
            if not (piece := self.request.recv(4096 if self.tls else size - len(data))):
                raise EOFError
            if self.tls:
                self.incoming.write(piece)
            else:
                data += piece
        return data

    def receive(self, expected):
        kind, status, length = struct.unpack(">BBH4x", self.read(8))
        assert (kind, length <= 4096) == (expected, True)
        return self.read(length - 8) + (b"" if status & 1 else self.receive(expected))

    def send(self, data, kind=_REPLY):
        for start in range(0, len(data), 4088):
            piece = data[start : start + 4088]
            packet = struct.pack(">BBH4x", kind, start + 4088 >= len(data), len(piece) + 8) + piece
            if self.tls:
                self.tls.write(packet)
            self.request.sendall(self.outgoing.read() if self.tls else packet)

    def greet(self):
        options, context = self.receive(_PRELOGIN), self.server.context
        assert (options[0], options[5]) == (0, 1)
        wanted = options[struct.unpack_from(">H", options, 6)[0]]
        offered = _NOT_SUPPORTED if not context else _ON if wanted == _ON else _REQUIRED
        self.send(struct.pack(">BHHBHHB", 0, 11, 6, 1, 17, 1, 0xFF) + bytes((16, 0, 0, 0, 0, 0, offered)))
        if (wanted == _ON) != bool(context):
            return False
        tls = context and context.wrap_bio(self.incoming, self.outgoing, server_side=True)
        while tls and not tls.version():
            self.incoming.write(self.receive(_PRELOGIN))
            with suppress(ssl.SSLWantReadError):
                tls.do_handshake()
            self.send(self.outgoing.read(), _PRELOGIN)
        self.tls = tls
        return True

    def log_in(self):
        message = self.receive(_LOGIN)

        def field(place):
            start, length = struct.unpack_from("<HH", message, 36 + 4 * place)
            return message[start : start + 2 * length]

        password = bytes(((byte ^ 0xA5) << 4 | (byte ^ 0xA5) >> 4) & 0xFF for byte in field(2))
        user, password, database = (part.decode("utf-16-le") for part in (field(1), password, field(8)))
        if (user, password) != ("weir", PASSWORD):
            return self.send(_errors(18456))
        if database != "shop":
            return self.send(_errors(4060, 18456))
        welcome = _token(0xAD, b"\x01\x74\x00\x00\x04" + _text("Microsoft SQL Server") + b"\x10\0\0\0")
        if route := self.server.route:
            where = struct.pack("<BH", 0, route[1]) + _text(route[0], "H")
            welcome += _token(0xE3, struct.pack("<BH", 20, len(where)) + where + b"\0\0")
        self.send(welcome + _token(0xE3, b"\x04" + _text("4096") + _text("4096")) + _done())
        return not route

    def run(self, batch):
        self.server.batches.append(batch)
        inner = re.fullmatch(r"SET LOCK_TIMEOUT \d+; BEGIN TRANSACTION;\n(.*)\n;ROLLBACK", batch, re.DOTALL)
        begun = _done(_MORE) + _token(0xE3, b"\x08\x08" + _TRANSACTION + b"\0") + _done(_MORE)
        ended = _token(0xE3, b"\x0a\x00\x08" + _TRANSACTION) + _done()
        try:
            with closing(sqlite3.connect(self.server.file, timeout=30)) as database:
                return (
                    begun + _result(database.execute(inner[1]), _MORE) + ended
                    if inner
                    else _result(database.execute(batch), 0)
                )
        except sqlite3.Error as error:
            return _errors(208 if "no such table" in str(error) else 102)


class SqlServer(socketserver.ThreadingTCPServer):
    """It requires TLS, or has none. With a `route`, it sends each login on, as the gateway of Azure SQL does."""

    daemon_threads = True

    def __init__(self, service, *, host="127.0.0.1", tls=True, route=None):
        super().__init__((host, 0), _Session)
        self.port, self.file, self.route = self.server_address[1], service.directory / "shop.db", route
        self.batches, self.context = [], None
        if tls:
            self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.context.maximum_version = ssl.TLSVersion.TLSv1_2
            self.context.load_cert_chain(service.certificate.cert, service.certificate.key)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def table(self, rows):
        with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute(f"CREATE TABLE {(name := f'jobs_{uuid4().hex}')} (id)")
            database.executemany(f"INSERT INTO {name} VALUES (?)", zip(range(rows)))
        return name

    def stop(self):
        self.shutdown()
        self.server_close()


class MssqlCount(VendorCase, DatabaseCase):
    source, stand_in = "mssql", SqlServer

    def filled(self, count):
        return {"query": f"SELECT count(*) FROM {self.api.table(count)}"}
