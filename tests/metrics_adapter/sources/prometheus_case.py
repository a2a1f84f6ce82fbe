from tests.metrics_adapter.sources.cases import Case, secret
from tests.metrics_adapter.sources.servers import Service
from weir_cli.sandbox.prometheus import Prometheus

_PASSWORD_HASH = "$2b$04$Gn10xaChKK82uFfuTlAqm.Tazf6qnjrgjcoaxWsd8uYpFOhVJD1ru"  # bcrypt, of cases.PASSWORD


class PrometheusServer(Service):
    def start(self):
        server = Prometheus(self.directory, {"basic_auth_users": {"weir": _PASSWORD_HASH}}, self.processes)
        server.configure()
        server.start()


class InstantQuery(Case):
    source, service = "prometheus", PrometheusServer
    empty_gives = "EmptyResult"

    @property
    def port(self):
        return self.server.ports["prometheus"]

    def connection(self, host, port):
        login = {"username": {"value": "weir"}, "password": secret("password")}
        return {"url": f"http://{host}:{port}", "basicAuth": login}

    def filled(self, count):
        return {"query": f"vector({count})"}

    def empty(self):
        return {"query": "no_such_series"}
