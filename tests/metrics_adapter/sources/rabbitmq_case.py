import json
import os
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.servers import Service, from_conda, listening
from tests.support.waiting import eventually
from weir_core.logins.oauth import basic_authorization

ODD_VHOST, ODD_PASSWORD = "shop/eu %2F", f"{PASSWORD}@/:%#"
_CONFIG = """
listeners.tcp.1 = 127.0.0.1:{main}
listeners.ssl.1 = 127.0.0.1:{tls}
management.tcp.ip = 127.0.0.1
management.tcp.port = {management}
management.ssl.ip = 127.0.0.1
management.ssl.port = {https}
management.ssl.certfile = {cert}
management.ssl.keyfile = {key}
ssl_options.cacertfile = {ca}
ssl_options.certfile = {cert}
ssl_options.keyfile = {key}
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = false
ssl_cert_login_from = common_name
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
{statistics}
definitions.import_backend = local_filesystem
definitions.local.path = {directory}/definitions.json
log.console = true
log.file = false
"""
_NOTHING, _ALL = ({"configure": it, "write": it, "read": it} for it in ("^$", ".*"))
_DEFINITIONS = {
    "vhosts": [{"name": name} for name in ("/", ODD_VHOST, "closed")],
    "users": [
        {"name": "admin", "password": "admin", "tags": ["administrator"]},
        {"name": "weir", "password": PASSWORD, "tags": ["management"]},
        {"name": "odd", "password": ODD_PASSWORD, "tags": ["management"]},
    ],
    "permissions": [
        *({"user": "admin", "vhost": name, **_ALL} for name in ("/", ODD_VHOST)),
        {"user": "weir", "vhost": "/", **_NOTHING},
        {"user": "odd", "vhost": ODD_VHOST, **_NOTHING},
    ],
}


class RabbitMQ(Service):
    statistics = (
        "collect_statistics_interval = 500\n"
        "management.sample_retention_policies.global.minute = 1\n"
        "management.sample_retention_policies.basic.minute = 1\n"
        "management.sample_retention_policies.detailed.10 = 1"
    )

    def start(self):
        programs, here = from_conda("rabbitmq", "rabbitmq-server==4.2.5"), self.directory
        ports = {name: self.ports[name] for name in ("main", "tls", "management", "https", "epmd", "distribution")}
        files = {"cert": self.certificate.cert, "key": self.certificate.key, "ca": self.authority.cert}
        (here / "rabbitmq.conf").write_text(
            _CONFIG.format(directory=here, statistics=self.statistics, **ports, **files)
        )
        (here / "definitions.json").write_text(json.dumps(_DEFINITIONS))
        (here / "plugins").write_text("[rabbitmq_management,rabbitmq_auth_mechanism_ssl].")
        env = {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(ports["epmd"]),
            "RABBITMQ_NODENAME": "weir@localhost",
            "RABBITMQ_DIST_PORT": str(ports["distribution"]),
            "RABBITMQ_CONFIG_FILE": str(here / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(here / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(here / "data"),
            "RABBITMQ_LOG_BASE": str(here / "logs"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": (
                "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}"
            ),
        }
        # Started here, epmd ends with the tests. The one that Erlang would start is a daemon.
        self.spawn("epmd", [programs / "epmd"], listening(ports["epmd"]), env)
        server = programs.parent / "lib/rabbitmq/sbin/rabbitmq-server"
        self.spawn("main", [server], self.processes.will_log("main", "Server startup complete"), env)

    def api(self, method, *path, **body):
        url = f"http://127.0.0.1:{self.ports['management']}/api/{'/'.join(quote(part, safe='') for part in path)}"
        headers = {"Authorization": basic_authorization("admin", "admin"), "Content-Type": "application/json"}
        request = Request(url, json.dumps(body).encode() if body else None, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=30) as reply:
            return json.loads(reply.read() or "null")

    def queue(self, count, name=None, vhost="/", kind="classic", counted=False):
        """The name of a new queue. With `counted`, the management API's statistics have caught up with it."""
        name = name or uuid4().hex
        self.api("PUT", "queues", vhost, name, durable=True, arguments={"x-queue-type": kind})
        for _ in range(count):
            message = {"routing_key": name, "properties": {}, "payload": "", "payload_encoding": "string"}
            assert self.api("POST", "exchanges", vhost, "amq.default", "publish", **message)["routed"]
        if counted:
            eventually(lambda: self.api("GET", "queues", vhost, name).get("messages") == count)
        return name


class Amqp(Case):
    source, service = "rabbitmq", RabbitMQ

    def connection(self, host, port):
        return {"urlFrom": secret("url")}

    def secrets_for(self, host, port):
        return {"url": f"amqp://weir:{PASSWORD}@{host}:{port}/\n"}

    def filled(self, count):
        return {"queue": self.server.queue(count)}


class Management(Case):
    source, service = "rabbitmq", RabbitMQ

    @property
    def port(self):
        return self.server.ports["management"]

    def connection(self, host, port):
        return {"url": f"http://{host}:{port}", "username": {"value": "weir"}, "password": secret("password")}

    def filled(self, count):
        return {"queue": self.server.queue(count, counted=True)}
