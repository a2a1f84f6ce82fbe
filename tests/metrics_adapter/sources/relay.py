"""A TCP relay in front of a real server, which can go down or fall silent without the cost of a restart."""

import asyncio
from contextlib import suppress

from weir_cli.sandbox.ports import free_port


class Relay:
    def __init__(self, target, host="127.0.0.1"):
        self.host, self.port = host, free_port()
        self.accepted = 0
        self._target = target
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._tasks = set()

    @property
    def open_connections(self):
        return len(self._tasks)

    async def __aenter__(self):
        await self.up()
        return self

    async def __aexit__(self, *_):
        await self.down()

    async def up(self):
        self._listener = await asyncio.start_server(self._accept, self.host, self.port)

    async def down(self):
        """Refuse new connections, and break those that are open."""
        self._listener.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def hang(self):
        """Accept connections, and pass nothing on."""
        self._flowing.clear()

    def resume(self):
        self._flowing.set()

    def _accept(self, reader, writer):
        self.accepted += 1
        task = asyncio.create_task(self._relay(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _relay(self, reader, writer):
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            try:
                await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))
            finally:
                far_writer.close()

    async def _pump(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                await self._flowing.wait()
                writer.write(data)
                await writer.drain()
        await self._flowing.wait()
        writer.close()
