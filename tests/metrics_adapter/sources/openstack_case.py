import getpass
import grp
import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote
from urllib.request import Request, urlopen
from uuid import uuid4

from tests.metrics_adapter.sources.cases import PASSWORD, Case, secret
from tests.metrics_adapter.sources.postgresql_case import Postgresql
from tests.metrics_adapter.sources.servers import Service, from_pypi, listening

_PACKAGES = (
    "keystone==27.0.0",
    "swift==2.36.0",
    "gnocchi[keystone]==4.7.0",
    "psycopg2-binary==2.9.13",
    "sqlalchemy-utils==0.43.0",
)
_SERVERS = Path(__file__).with_name("openstack_servers.py")
_STORES = ("account", "container", "object")
_KEYSTONE = """
[database]
connection = postgresql+psycopg2://admin@127.0.0.1:{database}/postgres?sslmode=disable
[identity]
password_hash_rounds = 4
[fernet_tokens]
key_repository = {directory}/keys
[fernet_receipts]
key_repository = {directory}/keys
"""
_AUTH_TOKEN = """
www_authenticate_uri = {keystone}
auth_url = {keystone}
auth_type = password
interface = public
username = admin
password = {password}
project_name = admin
user_domain_id = default
project_domain_id = default
"""
_GNOCCHI = """
[DEFAULT]
coordination_url = file://{directory}/locks
[api]
auth_mode = keystone
[indexer]
url = postgresql+psycopg2://admin@127.0.0.1:{database}/shop?sslmode=disable
[storage]
file_basepath = {directory}/measures
[keystone_authtoken]
"""
_SWIFT = """
[DEFAULT]
bind_ip = 127.0.0.1
bind_port = {port}
workers = 0
user = {user}
swift_dir = {directory}
devices = {directory}/devices
mount_check = false
fallocate_reserve = 0
log_udp_host = 127.0.0.1
log_udp_port = {log}
[pipeline:main]
pipeline = {filters} {name}-server
[app:{name}-server]
use = egg:swift#{name}
account_autocreate = true
node_timeout = 60
conn_timeout = 30
container_update_timeout = 60
[filter:keystoneauth]
use = egg:swift#keystoneauth
[filter:authtoken]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory
"""
_RINGS = """
import sys
from swift.common.ring import RingBuilder
for name, port in zip(sys.argv[1::2], sys.argv[2::2]):
    builder = RingBuilder(2, 1, 1)
    builder.add_dev({"id": 0, "region": 1, "zone": 1, "ip": "127.0.0.1", "port": int(port), "device": "d", "weight": 1})
    builder.rebalance()
    builder.get_ring().save(f"{name}.ring.gz")
"""


class Openstack(Service):
    """Keystone, and Swift and Gnocchi that check each token with it. Keystone and Gnocchi have a PostgreSQL."""

    heavy = True

    def start(self):
        self._beside = ExitStack()
        self._programs = from_pypi("openstack", *_PACKAGES)
        self._postgresql = self._beside.enter_context(Postgresql())
        self._syslog = self._beside.enter_context(socket.socket(type=socket.SOCK_DGRAM))  # Swift always logs to one
        self._syslog.bind(("127.0.0.1", 0))
        self.keystone, self.gnocchi = (f"http://127.0.0.1:{self.ports[name]}" for name in ("keystone", "gnocchi"))
        self._configure()
        with ThreadPoolExecutor(2) as pool:
            for start in [pool.submit(self._start_keystone), pool.submit(self._start_services)]:
                start.result()
        self._token = ""
        user = {"name": "admin", "domain": {"id": "default"}, "password": PASSWORD}
        scope = {"project": {"name": "admin", "domain": {"id": "default"}}}
        login = {"auth": {"identity": {"methods": ["password"], "password": {"user": user}}, "scope": scope}}
        with self._open("POST", f"{self.keystone}/v3/auth/tokens", login) as reply:
            self._token, token = reply.headers["X-Subject-Token"], json.load(reply)["token"]
        self.user, self.project = token["user"]["id"], token["project"]["id"]
        self.swift = f"http://127.0.0.1:{self.ports['proxy']}/v1/AUTH_{self.project}"
        for kind, url in (("object-store", self.swift), ("metric", self.gnocchi)):
            service = self._create("services", type=kind)
            self._create("endpoints", service_id=service, interface="public", region_id="One", url=url)
        self.credential = self._create(f"users/{self.user}/application_credentials", name="weir", secret=PASSWORD)
        policy = {"name": "weir", "definition": [{"granularity": 60, "points": 1000}], "back_window": 1000}
        self.send("POST", f"{self.gnocchi}/v1/archive_policy", policy)

    def _configure(self):
        common = {"directory": self.directory, "user": getpass.getuser(), "log": self._syslog.getsockname()[1]}
        common["database"] = self._postgresql.ports["main"]
        login = _AUTH_TOKEN.format(keystone=self.keystone, password=PASSWORD)
        files = {
            "keystone": _KEYSTONE.format(**common),
            "gnocchi": _GNOCCHI.format(**common) + login,
            "swift": "[swift-hash]\nswift_hash_path_suffix = weir\n",
        }
        for name in (*_STORES, "proxy"):
            filters = "authtoken keystoneauth" if name == "proxy" else ""
            files[name] = _SWIFT.format(name=name, port=self.ports[name], filters=filters, **common) + login
        for name, text in files.items():
            (self.directory / f"{name}.conf").write_text(text)
        (self.directory / "devices/d").mkdir(parents=True)

    def _serve(self, name):
        port, env = self.ports[name], {"OS_KEYSTONE_CONFIG_DIR": str(self.directory)}
        self.spawn(name, [self._programs / "python", "-P", _SERVERS, name, port], listening(port), env)

    def _start_keystone(self):
        manage = [self._programs / "keystone-manage", "--config-file", "keystone.conf"]
        owner = ["--keystone-user", getpass.getuser(), "--keystone-group", grp.getgrgid(os.getgid()).gr_name]
        place = ["--bootstrap-region-id", "One", "--bootstrap-public-url", f"{self.keystone}/v3"]
        for step in (["fernet_setup", *owner], ["db_sync"], ["bootstrap", "--bootstrap-password", PASSWORD, *place]):
            self.run(step[0], [*manage, *step])
        self._serve("keystone")

    def _start_services(self):
        rings = [part for name in _STORES for part in (name, self.ports[name])]
        self.run("rings", [self._programs / "python", "-c", _RINGS, *rings])
        for name in (*_STORES, "proxy", "gnocchi"):
            self._serve(name)

    def __exit__(self, *_):
        super().__exit__()
        self._beside.close()

    def _open(self, method, url, body=None):
        headers = {"Content-Type": "application/json"} | ({"X-Auth-Token": self._token} if self._token else {})
        return urlopen(
            Request(url, b"" if body is None else json.dumps(body).encode(), headers, method=method), timeout=90
        )

    def send(self, method, url, body=None):
        with self._open(method, url, body) as reply:
            return reply.read()

    def _create(self, path, **fields):
        kind = path.rpartition("/")[2].removesuffix("s")
        return json.loads(self.send("POST", f"{self.keystone}/v3/{path}", {kind: fields}))[kind]["id"]

    def container(self, names):
        container = f"a b?{uuid4().hex}"
        for path in (container, *(f"{container}/{name}" for name in names)):
            self.send("PUT", f"{self.swift}/{quote(path)}")
        return container

    def metric(self, values):
        """`values` are by their age in seconds."""
        metric = json.loads(self.send("POST", f"{self.gnocchi}/v1/metric", {"archive_policy_name": "weir"}))["id"]
        url, now = f"{self.gnocchi}/v1/metric/{metric}/measures", time.time()
        self.send("POST", url, [{"timestamp": now - age, "value": value} for age, value in values.items()])
        self.send("GET", f"{url}?refresh=true")  # in place of gnocchi-metricd
        return metric


class SwiftByPassword(Case):
    source, service = "openstack", Openstack

    @property
    def port(self):
        return self.server.ports["proxy"]

    def login(self):
        ids = {"userId": {"value": self.server.user}, "projectId": {"value": self.server.project}}
        return {"url": self.server.keystone, "password": secret("password"), **ids}

    def connection(self, host, port):
        return self.login() | {"swiftUrl": f"http://{host}:{port}/v1/AUTH_{self.server.project}"}

    def filled(self, count):
        return {"swift": {"container": self.server.container(map(str, range(count)))}}


class GnocchiByCredential(Case):
    source, service = "openstack", Openstack
    empty_gives = "EmptyResult"
    keeps_connections = False

    @property
    def port(self):
        return self.server.ports["gnocchi"]

    def connection(self, host, port):
        login = {"credentialId": {"value": self.server.credential}, "credentialSecret": secret("password")}
        return {"url": f"{self.server.keystone}/v3", "gnocchiUrl": f"http://{host}:{port}", **login}

    def filled(self, count):
        return {
            "gnocchi": {"id": self.server.metric({120: 99, 0: count} if count else {5000: 99}), "granularity": "1m"}
        }
