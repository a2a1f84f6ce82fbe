import asyncio
import json
import os
from uuid import uuid4

import nats
import nkeys

from tests.metrics_adapter.sources.cases import PASSWORD, Case, endpoint, secret
from tests.metrics_adapter.sources.servers import Service
from tests.support.debian import from_debian


def new_key(kind=nkeys.PREFIX_BYTE_USER):
    return nkeys.from_seed(nkeys.encode_seed(os.urandom(32), kind))


class Nats(Service):
    def start(self):
        self.key = new_key()
        reads = {"publish": ["$JS.API.CONSUMER.INFO.*.*"], "subscribe": ["_INBOX.>"]}
        narrow = {"publish": ["$JS.API.CONSUMER.INFO.*.work"], "subscribe": ["own.>"]}
        users = [
            {"user": "admin", "password": "admin"},
            {"user": "weir", "password": PASSWORD, "permissions": reads},
            {"user": "narrow", "password": PASSWORD, "permissions": narrow},
            {"nkey": self.key.public_key.decode()},
        ]
        plain = {"users": [{"user": "plain", "password": PASSWORD}]}
        accounts = {"shop": {"jetstream": "enabled", "users": users}, "plain": plain}
        self.node("main", {"http": f"127.0.0.1:{self.ports['monitoring']}", "accounts": accounts}, domain="hub")

    def node(self, name, config, host="127.0.0.1", **jetstream):
        """Start one more server, on the port `ports[name]`."""
        store = {"store_dir": str(self.directory / name), "max_mem": 1 << 26, "max_file": 1 << 26, **jetstream}
        config = {"server_name": name, "listen": f"{host}:{self.ports[name]}", "jetstream": store, **config}
        path = self.directory / f"{name}.conf"
        path.write_text(json.dumps(config, indent=1))
        self.spawn(name, [from_debian("nats-server"), "-c", path], self.processes.will_log(name, "Server is ready"))

    async def consumer(self, count, node="main", *, host="127.0.0.1", replicas=1, **login):
        """The query for a new consumer with `count` messages left, of which one is in flight, and one done before."""
        login = login or {"user": "admin", "password": "admin"}
        client = await nats.connect(f"nats://{host}:{self.ports[node]}", allow_reconnect=False, **login)
        try:
            stream, jetstream = uuid4().hex, client.jetstream(timeout=10)
            await jetstream.add_stream(name=stream, subjects=[f"{stream}.*"], storage="memory", num_replicas=replicas)
            for subject in ("other", *["work"] * (count + 1)):
                await jetstream.publish(f"{stream}.{subject}")
            pull = await jetstream.pull_subscribe(f"{stream}.work", "work", stream)
            await (await pull.fetch(1, 10))[0].ack_sync(10)
            if count:
                await pull.fetch(1, 10)
            return {"stream": stream, "consumer": "work"}
        finally:
            await client.close()


class _Consumer(Case):
    source, service = "nats", Nats

    def filled(self, count):
        return asyncio.run(self.server.consumer(count))


class ClientProtocol(_Consumer):
    def connection(self, host, port):
        return {"servers": [f"{host}:{port}"], "username": {"value": "weir"}, "password": secret("password")}


class Monitoring(_Consumer):
    """The endpoint has no login, so what can be wrong is the account."""

    refused_with = "AccountNotFound"

    @property
    def port(self):
        return self.server.ports["monitoring"]

    def connection(self, host, port, account="shop"):
        return {"monitoring": {"url": f"http://{host}:{port}", "account": account}}

    def endpoint(self, host="127.0.0.1", port=None, *, wrong=False):
        return endpoint("nats", self.connection(host, port or self.port, "absent" if wrong else "shop"))
