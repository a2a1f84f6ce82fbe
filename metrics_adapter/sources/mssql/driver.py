"""The driver, which loads no client library."""

from metrics_adapter.sources.base import Driver
from metrics_adapter.sources.databases.login import read_login, refuse
from metrics_adapter.sources.databases.sql import SqlSource
from metrics_adapter.sources.library import Library
from metrics_adapter.sources.mssql import dsn
from weir_core.endpoint import Endpoint
from weir_core.sources.databases import SqlQuery
from weir_core.sources.mssql import MssqlQuery, MssqlSystem

_LONGEST_FIELD = 128


class MssqlDriver(Driver[SqlQuery]):
    trial_query = MssqlQuery(query="SELECT 1")

    def open(self, endpoint: Endpoint) -> SqlSource:
        system = endpoint.system(MssqlSystem)
        login = read_login(endpoint, system, dsn.PORT, dsn.parse)
        if max(map(len, (login.username, login.password, login.database))) > _LONGEST_FIELD:
            refuse(f"has a user, a password or a database of over {_LONGEST_FIELD} characters", "the login")
        return SqlSource(endpoint, system, login, Library("mssql.client", "python-tds", "mssql"))
