"""`python login_proxy.py PORT TARGET_PORT PASSWORD`: asks for a password or an API key, for a server that cannot."""

import base64
import sys

from aiohttp import ClientSession, web
from yarl import URL


def main(port, target, password):
    logins = ("Basic " + base64.b64encode(f"weir:{password}".encode()).decode(), f"ApiKey {password}")

    async def forward(request):
        if request.headers.get("Authorization") not in logins:
            return web.Response(status=401, text=password)
        url = URL(f"http://127.0.0.1:{target}{request.raw_path}", encoded=True)
        parts = {"data": await request.read(), "headers": {"Content-Type": request.content_type}}
        async with ClientSession() as session, session.request(request.method, url, **parts) as reply:
            return web.Response(status=reply.status, body=await reply.read())

    application = web.Application()
    application.router.add_route("*", "/{path:.*}", forward)
    web.run_app(application, host="127.0.0.1", port=int(port))


if __name__ == "__main__":
    main(*sys.argv[1:])
