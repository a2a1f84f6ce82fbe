from uuid import uuid4

from pymongo import MongoClient

from tests.metrics_adapter.sources.cases import PASSWORD
from tests.metrics_adapter.sources.databases import DatabaseCase
from tests.metrics_adapter.sources.servers import Service, from_conda, listening
from weir_cli.sandbox.pki import LOOPBACK


class Mongodb(Service):
    """A lone server with logins, on which TLS is optional. The user `weir` may read the database `shop`."""

    version = "8.3.7"

    def start(self):
        # With no organization of its own, it would take every client's certificate for a member's.
        pair = self.authority.issue("server", organizations=["servers"], hosts=[*LOOPBACK, "db.shop.test"])
        both = self.directory / "server.pem"
        both.write_text(pair.cert.read_text() + pair.key.read_text())
        tls = ["--tlsMode=allowTLS", f"--tlsCertificateKeyFile={both}", f"--tlsCAFile={self.authority.cert}"]
        self.mongod("main", "127.0.0.1", "--auth", *tls, "--tlsAllowConnectionsWithoutCertificates")
        with MongoClient("127.0.0.1", self.ports["main"]) as first:
            first.admin.command("createUser", "admin", pwd="admin", roles=["root"])
        self.client = MongoClient("127.0.0.1", self.ports["main"], username="admin", password="admin")
        self.client.shop.command("createUser", "weir", pwd=PASSWORD, roles=["read"])

    def __exit__(self, *_):
        if hasattr(self, "client"):
            self.client.close()
        super().__exit__()

    def mongod(self, name, host, *flags):
        data, port = self.directory / f"{name}-data", self.ports[name]
        data.mkdir()
        program = from_conda("mongodb", f"mongodb=={self.version}") / "mongod"
        place = [f"--dbpath={data}", f"--bind_ip={host}", f"--port={port}", "--nounixsocket"]
        light = ["--wiredTigerCacheSizeGB=0.25", "--setParameter=diagnosticDataCollectionEnabled=false"]
        self.spawn(name, [program, *place, *light, *flags], listening(port, host))

    def collection(self, documents):
        collection = self.client.shop.create_collection(f"jobs_{uuid4().hex}")
        if documents:
            collection.insert_many(documents)
        return collection.name


class MongodbCount(DatabaseCase):
    source, service = "mongodb", Mongodb

    def filled(self, count):
        documents = [{"state": state} for state in ["waiting"] * count + ["done"]]
        return {"collection": self.server.collection(documents), "filter": '{"state": "waiting"}'}
