import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import asyncpg

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.databases import DatabaseCase
from tests.metrics_adapter.sources.servers import Service, from_conda

_HBA = """
host all admin 127.0.0.1/32 trust
hostssl all certified 127.0.0.1/32 cert
host all kerberized 127.0.0.1/32 gss
host all all 127.0.0.1/32 scram-sha-256
"""


def _relocate(program, old, new):
    """The build finds its files by the prefix that conda wrote into it, in fields that are padded with NULs."""
    field = re.compile(re.escape(bytes(old)) + rb"(/[a-z/]+)\0{150}")
    content = field.sub(lambda found: (bytes(new) + found[1]).ljust(len(found[0]), b"\0"), program.read_bytes())
    assert len(content) == program.stat().st_size, "the temporary folder's path is too long"
    program.unlink()  # it is a hard link into the cache
    program.write_bytes(content)
    program.chmod(0o755)


class Postgresql(Service):
    """The user `weir` owns the database `shop`, so only Weir's own guards keep it from writing."""

    unprivileged = True

    def start(self):
        cached = from_conda("postgresql", "postgresql==18.6")
        if (programs := self.reachable(cached)) != cached:
            for name in ("initdb", "postgres"):
                _relocate(programs / name, cached.parent, programs.parent)
        data, hba = self.directory / "data", self.directory / "hba.conf"
        hba.write_text(_HBA)
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.ports["main"],
            "unix_socket_directories": "",
            "hba_file": hba,
            "fsync": "off",
            "shared_buffers": "16MB",
            "ssl": "on",
            "ssl_ca_file": self.authority.cert,
            "ssl_cert_file": self.certificate.cert,
            "ssl_key_file": self.certificate.key,
        }
        self.certificate.key.chmod(0o600)
        self.run("initdb", [programs / "initdb", "-D", data, "-U", "admin", "-E", "UTF8", "--no-sync", "--no-locale"])
        flags = [f"--{name}={value}" for name, value in settings.items()]
        self.spawn("main", [programs / "postgres", "-D", data, *flags], self._ready)
        for statement in (f"CREATE USER weir PASSWORD '{PASSWORD}'", "CREATE DATABASE shop OWNER weir"):
            self.sql(statement, database="postgres")

    def _ready(self):
        try:
            return self.sql("SELECT 1", database="postgres")
        except asyncpg.CannotConnectNowError:
            return False

    def sql(self, *statements, database="shop"):
        """As the superuser. Returns the first value of the last statement."""

        async def run():
            where = {"host": "127.0.0.1", "port": self.ports["main"], "ssl": False, "target_session_attrs": "any"}
            connection = await asyncpg.connect(**where, user="admin", password="", database=database)
            try:
                return [await connection.fetchval(statement) for statement in statements][-1]
            finally:
                await connection.close()

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, run()).result()

    def table(self, rows):
        name = f"jobs_{uuid4().hex}"
        self.sql("SET ROLE weir", f"CREATE TABLE {name} AS SELECT id FROM generate_series(1, {rows}) id")
        return name


class PostgresqlCount(DatabaseCase):
    source, service = "postgresql", Postgresql

    def filled(self, count):
        return {"query": f"SELECT count(*) FROM {self.server.table(count)}"}
