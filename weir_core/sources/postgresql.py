"""PostgreSQL: one number from one query."""

from weir_core.sources.databases import SqlQuery, SqlSystem


class PostgresqlSystem(SqlSystem):
    pass


class PostgresqlQuery(SqlQuery):
    pass
