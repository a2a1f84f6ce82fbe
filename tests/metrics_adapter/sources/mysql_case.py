from uuid import uuid4

import pymysql

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.databases import DatabaseCase
from tests.metrics_adapter.sources.servers import Service, from_conda


class Mysql(Service):
    """The user `weir` has every right on the database `shop`, so only Weir's own guards keep it from writing."""

    unprivileged = True

    def start(self):
        programs = self.reachable(from_conda("mysql", "mysql-server==9.6.0"))
        command = [
            programs / "mysqld",
            "--no-defaults",
            f"--basedir={programs.parent}",
            f"--datadir={self.directory / 'data'}",
            "--secure-file-priv=NULL",
            "--skip-log-bin",
            "--innodb-buffer-pool-size=16M",
            "--innodb-redo-log-capacity=8M",
            "--innodb-doublewrite=OFF",
            "--innodb-flush-method=nosync",
            "--innodb-use-native-aio=OFF",
            f"--ssl-ca={self.authority.cert}",
            f"--ssl-cert={self.certificate.cert}",
            f"--ssl-key={self.certificate.key}",
        ]
        self.run("initialize", [*command, "--initialize-insecure"])
        place = ["--bind-address=127.0.0.1", f"--port={self.ports['main']}", "--socket=", "--mysqlx=OFF"]
        self.spawn("main", [*command, *place, "--local-infile=ON"], self._ready)
        self.sql("CREATE DATABASE shop", f"CREATE USER weir IDENTIFIED BY '{PASSWORD}'", "GRANT ALL ON shop.* TO weir")

    def _ready(self):
        try:
            return self.sql("SELECT 1")
        except pymysql.OperationalError:
            return False

    def sql(self, *statements):
        """As root. Returns the first value of the last statement."""
        where = {"host": "127.0.0.1", "port": self.ports["main"], "ssl_disabled": True}
        with pymysql.connect(**where, user="root", autocommit=True) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return (cursor.fetchone() or [None])[0]

    def table(self, rows):
        name = f"jobs_{uuid4().hex}"
        values = ", ".join(f"({number + 1})" for number in range(rows))
        self.sql(f"CREATE TABLE shop.{name} (id int)", *[f"INSERT INTO shop.{name} VALUES {values}"] * bool(rows))
        return name


class MysqlCount(DatabaseCase):
    source, service = "mysql", Mysql

    def filled(self, count):
        return {"query": f"SELECT count(*) FROM {self.server.table(count)}"}
