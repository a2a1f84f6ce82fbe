"""What PostgreSQL, MySQL, SQL Server and MongoDB have in common."""

import re
from typing import Annotated, ClassVar, Literal

from weir_core.resources.access import Tls
from weir_core.resources.base import Field, FieldError, Model, Rule, at_most_one_of, exactly_one_of, excludes
from weir_core.resources.declaration import MAX_QUERY_LENGTH, Json, Order, Query, Trigger
from weir_core.resources.values import SecretValue, Value

HOST_PATTERN = r"^([-A-Za-z0-9_.]+|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)$"

DatabaseName = Annotated[str, Field(pattern=r"^[^\x00]+$", max_length=128)]

# It skips only the comments that both servers end at the same place, and that neither of them runs.
_A_QUERY = re.compile(
    r"(?:[\s(]|(?:--|#)[^\r\n]*\r?\n|/\*(?!M?!)(?:(?!/\*|\*/).)*+\*/)*+(?:SELECT|WITH|VALUES|TABLE)\b",
    re.ASCII | re.IGNORECASE | re.DOTALL,
)
_IN_A_STRING = ("port", "port_from", "database", "database_from", "username", "password")


class DatabaseSystem(Model):
    host: Annotated[str, Field(pattern=HOST_PATTERN, max_length=253)] | None = None
    """The server's name or IP address, without a port."""
    host_from: Value | None = None
    """The same, from a Secret or a ConfigMap."""
    port: Annotated[int, Field(ge=1, le=65535, strict=True)] | None = None
    """By default the usual one: 5432, 3306, 1433 or 27017."""
    port_from: Value | None = None
    """The same, from a Secret or a ConfigMap."""
    database: DatabaseName | None = None
    """The database to use."""
    database_from: Value | None = None
    """The same, from a Secret or a ConfigMap."""
    username: Value | None = None
    """The user's name."""
    password: SecretValue | None = None
    """The user's password."""
    connection_string: SecretValue | None = None
    """All of the above in one. Options that name a file or another identity are refused."""
    tls: Tls | None = None
    """Requires verified TLS; `{}` trusts the system's roots. Without it, SQL is encrypted if the server offers that."""

    rules: ClassVar[tuple[Rule, ...]] = (
        exactly_one_of("host", "host_from", "connection_string"),
        at_most_one_of("port", "port_from"),
        at_most_one_of("database", "database_from"),
        excludes("connection_string", _IN_A_STRING, "it stands in place of port, database, username and password"),
    )


class SqlSystem(DatabaseSystem):
    rules = (
        *DatabaseSystem.rules,
        Rule(
            "it is needed, unless there is a connectionString",
            "has(self.connectionString) || has(self.username)",
            lambda system: bool(system.connection_string or system.username),
            "username",
        ),
    )


class SqlQuery(Query):
    query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)]
    """One SELECT that gives one row with one number. It runs in a read-only transaction."""
    on_empty: Literal["Error", "Zero"] = "Error"
    """What NULL, or a result with no rows, means."""

    def check(self) -> None:
        # A read-only transaction lets SET, KILL, COPY and their like through.
        if not _A_QUERY.match(self.query):
            raise FieldError("query", "must be a query, which begins with SELECT, WITH, VALUES or TABLE")
        if "\0" in self.query:
            raise FieldError("query", "must not hold a NUL character")


def no_pod_identity(trigger: Trigger) -> None:
    if trigger.identity("provider") not in ("", "none"):
        trigger.refuse("provider", "Weir logs in to a database with a password or a certificate, not a pod identity")


def map_server(trigger: Trigger, order: Order, database_key: str = "dbName") -> Json:
    """`host`, `port` and the database, each in place or from its Secret."""
    system = trigger.address("host", "host", order=order)
    for name, key in (("port", "port"), ("database", database_key)):
        if given := trigger.find(key, order=order):
            if given.reference or given.text is None:
                system[f"{name}From"] = trigger.value(key, order=order)
            else:
                system[name] = trigger.integer(key, order=order) if name == "port" else given.text
    return system
