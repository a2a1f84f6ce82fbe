"""A classic queue for each trial, behind a fanout exchange. A worker has a prefetch of 1."""

import asyncio

import aiormq
import uvloop

from benchmarks.delay.systems.base import LOGIN, System, body
from benchmarks.delay.worker import Message
from tests.metrics_adapter.sources.rabbitmq_case import RabbitMQ


class _Server(RabbitMQ):
    statistics = ""  # RabbitMQ's own, every 5 s


class _Client:
    """Its event loop runs only during a call, in the caller's thread, so heartbeats are rare."""

    def __init__(self, server):
        self._loop = uvloop.new_event_loop()
        self.run = self._loop.run_until_complete
        self.run(self._open(f"amqp://admin:admin@127.0.0.1:{server.ports['main']}/?heartbeat=3600"))

    async def _open(self, url):
        self._connection = await aiormq.connect(url)
        self.channel = await self._connection.channel(publisher_confirms=False)

    def close(self):
        async def close():
            await self._connection.close()

        self.run(close())
        self._loop.close()


class RabbitQueues(System):
    source = "rabbitmq"

    def __init__(self, _, stack):
        self._server = stack.enter_context(_Server())
        self._client = _Client(self._server)
        stack.callback(self._client.close)
        self.connection = {"url": f"http://127.0.0.1:{self._server.ports['management']}", **LOGIN}

    def create(self, trials):
        for trial in trials:
            self._server.api("PUT", "exchanges", "/", trial.traffic.topic, type="fanout")
            self._server.queue(0, trial.name)
            self._server.api("POST", "bindings", "/", "e", trial.traffic.topic, "q", trial.name, routing_key="")

    def query(self, trial):
        return {"queue": trial.name}

    def send(self, topic, records):
        async def publish():
            for record in records:
                await self._client.channel.basic_publish(body(record[1]), exchange=topic, wait=record is records[-1])

        self._client.run(publish())

    def worker(self, trial, name):
        return _Consumer(self._server, trial.name)


class _Consumer(_Client):
    def __init__(self, server, queue):
        super().__init__(server)
        self._delivered = asyncio.Queue()
        self.run(self.channel.basic_qos(prefetch_count=1))
        self.run(self.channel.basic_consume(queue, self._delivered.put))

    def take(self):
        async def take():
            async with asyncio.timeout(1):
                return await self._delivered.get()

        try:
            message = self.run(take())
        except TimeoutError:
            return []
        return [Message(0, int(message.body), message.delivery_tag)]

    def acknowledge(self, receipts):
        self.run(self.channel.basic_ack(receipts[-1], multiple=True))
