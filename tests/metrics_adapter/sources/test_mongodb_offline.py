"""MongoDB's SRV look-up, against a name server of the test's own on loopback."""

import asyncio
import socket
from contextlib import closing

import dns.asyncresolver
import dns.flags
import dns.message
import dns.rrset
import pytest

from tests.metrics_adapter.sources.databases import by_string
from weir_core.net.addresses import AddressPolicy


class Truncating(asyncio.DatagramProtocol):
    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, sender):
        reply = dns.message.make_response(dns.message.from_wire(data))
        reply.flags |= dns.flags.TC
        self.transport.sendto(reply.to_wire(), sender)


@pytest.mark.parametrize("options", ["", "?tls=false"])
async def test_records_come_over_tcp_from_a_name_server_that_no_member_may_be(options, make_reader, monkeypatch):
    async def answer(reader, writer):
        with closing(writer):
            reply = dns.message.make_response(dns.message.from_wire((await reader.read(512))[2:]))
            asked = reply.question[0]
            text = f"0 0 {port} db.shop.test." if asked.rdtype.name == "SRV" else '"authSource=shop"'
            reply.answer.append(dns.rrset.from_text(asked.name, 60, "IN", asked.rdtype, text))
            writer.write(reply.to_wire(prepend_length=True))

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        datagrams, _ = await asyncio.get_running_loop().create_datagram_endpoint(Truncating, ("127.0.0.1", port))
        resolver = dns.asyncresolver.Resolver(configure=False)
        resolver.port, resolver.nameservers = port, ["127.0.0.1"]
        monkeypatch.setattr(dns.asyncresolver, "default_resolver", resolver)
        look_up = socket.getaddrinfo
        monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: look_up("127.0.0.1", *rest, **more))
        where = by_string("mongodb", f"mongodb+srv://main.shop.test/shop{options}")
        with closing(datagrams):
            assert await make_reader(AddressPolicy()).outcome(where, {"collection": "orders"}) == "AddressDenied"
