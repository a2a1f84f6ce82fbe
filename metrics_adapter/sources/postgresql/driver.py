"""The driver, which loads no client library."""

from metrics_adapter.sources.base import Driver
from metrics_adapter.sources.databases.login import read_login
from metrics_adapter.sources.databases.sql import SqlSource
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.postgresql import dsn
from weir_core.endpoint import Endpoint
from weir_core.sources.databases import SqlQuery
from weir_core.sources.postgresql import PostgresqlQuery, PostgresqlSystem


class PostgresqlDriver(Driver[SqlQuery]):
    trial_query = PostgresqlQuery(query="SELECT 1")

    def open(self, endpoint: Endpoint) -> SqlSource:
        system = endpoint.system(PostgresqlSystem)
        login = read_login(endpoint, system, dsn.PORT, dsn.parse)
        return SqlSource(endpoint, system, login, Library("postgresql.client", "asyncpg", "postgresql"))
