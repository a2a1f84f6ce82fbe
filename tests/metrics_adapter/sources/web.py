"""A web server for the HTTP and Graphite sources: `python web.py PORT PASSWORD files|graphite [CERT KEY CA]`.

It serves the folder `www`, or graphite-web, to whoever shows the password in one of five ways. Graphite has no login
of its own, and is run behind such a proxy.
"""

import base64
import ssl
import sys
import types
from pathlib import Path
from socketserver import ThreadingMixIn
from urllib.parse import parse_qs
from wsgiref.simple_server import WSGIServer, make_server


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def files(request, respond):
    path = Path("www", request["PATH_INFO"].lstrip("/"))
    respond("200 OK" if path.is_file() else "404 Not Found", [])
    return [path.read_bytes() if path.is_file() else b""]


def graphite():
    sys.modules["cairocffi"] = types.ModuleType("cairocffi")  # only pictures need it, and it needs a system library
    from graphite.wsgi import application

    return application


def guarded(application, password):
    basic = base64.b64encode(f"weir:{password}".encode()).decode()

    def guard(request, respond):
        keys = [request.get("HTTP_X_API_KEY"), *parse_qs(request["QUERY_STRING"]).get("api_key", ())]
        if password in keys or request.get("HTTP_AUTHORIZATION") in (f"Basic {basic}", f"Bearer {password}"):
            return application(request, respond)
        respond("401 Unauthorized", [])
        return [password.encode()]

    return guard


def main(port, password, what, *tls):
    application = files if what == "files" else graphite()
    server = make_server("127.0.0.1", int(port), application if tls else guarded(application, password), Server)
    if tls:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tls[2])
        context.load_cert_chain(*tls[:2])
        context.verify_mode = ssl.CERT_REQUIRED
        server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
