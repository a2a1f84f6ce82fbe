import re
from urllib.parse import urlencode
from urllib.request import urlopen
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service
from tests.metrics_adapter.sources.vendor_apis import HttpApi, VendorCase
from tests.support.debian import from_debian

_CONFIG = """
reporting-disabled = true
bind-address = "127.0.0.1:{backup}"
[meta]
dir = "meta"
[data]
dir = "data"
wal-dir = "wal"
[monitor]
store-enabled = false
[http]
bind-address = "127.0.0.1:{main}"
auth-enabled = true
max-row-limit = 5
"""


class Influxdb(Service):
    def start(self):
        config = self.directory / "influxdb.conf"
        config.write_text(_CONFIG.format(main=self.ports["main"], backup=self.ports["backup"]))
        self.spawn("main", [from_debian("influxd", "influxdb"), "-config", config], lambda: self.post("/ping", None))
        for statement in (f"CREATE USER weir WITH PASSWORD '{PASSWORD}' WITH ALL PRIVILEGES", "CREATE DATABASE shop"):
            self.post("/query", urlencode({"q": statement}).encode())

    def post(self, path, body):
        login = urlencode({"db": "shop", "u": "weir", "p": PASSWORD})
        with urlopen(f"http://127.0.0.1:{self.ports['main']}{path}?{login}", body, 30) as reply:
            reply.read()  # the status comes before the statement has run
            return reply.status

    def measurement(self, *values):
        name = f"m{uuid4().hex}"
        if values:
            self.post(
                "/write", "\n".join(f"{name} waiting={it}i,age=0.5 {at}" for at, it in enumerate(values, 1)).encode()
            )
        return name


class InfluxQl(Case):
    source, service = "influxdb", Influxdb
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        login = {"username": {"value": "weir"}, "password": secret("password")}
        return {"url": f"http://{host}:{port}", "basicAuth": login, "database": {"value": "shop"}}

    def filled(self, count):
        name = self.server.measurement(*([99, count] if count else []))
        return {"query": f"SELECT last(waiting) FROM {name}", "language": "InfluxQL"}


class InfluxApi(HttpApi):
    """Flux as version 2 answers it, and SQL as version 3 does. `data` holds the answers."""

    def answer(self, request):
        if request.headers["Authorization"] != f"Token {PASSWORD}":
            return 401, {"code": "unauthorized", "message": PASSWORD}
        if request.path == "/query":
            return 200, {"results": [{"statement_id": 0}]}
        if request.path == "/api/v2/query":
            assert (request.query, request.json["dialect"]) == ({"org": "shop"}, {"annotations": ["datatype"]})
        else:
            assert (request.path, request.json["db"], request.json["format"]) == ("/api/v3/query_sql", "shop", "json")
        name = re.search(r"n[0-9a-f]{32}", request.body.decode())
        return (200, self.data[name[0]]) if name else (404, {"code": "not found"})


def flux_table(*values, kind="long"):
    head = f"#datatype,string,long,dateTime:RFC3339,{kind},string\r\n,result,table,_time,_value,_field\r\n"
    return head + "".join(f',_result,0,2026-01-01T00:00:00Z,{value},"a,\r\nb"\r\n' for value in values) + "\r\n"


class Flux(VendorCase):
    source, stand_in = "influxdb", InfluxApi
    empty_gives = "EmptyResult"

    def connection(self, host, port):
        names = {"organization": {"value": "shop"}, "database": {"value": "shop"}}
        return {"url": f"http://{host}:{port}", "token": secret("password"), **names}

    def query(self, answer):
        return {"query": f'from(bucket: "{self.api.put(answer)}") |> range(start: -1m) |> last()'}

    def filled(self, count):
        return self.query(flux_table(count) if count else "\r\n")


class InfluxSql(Flux):
    def filled(self, count):
        name = self.api.put([{"max(waiting)": count} if count else {}])
        return {"query": f"SELECT max(waiting) FROM {name}", "language": "SQL"}
