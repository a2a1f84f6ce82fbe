"""Keystone, Gnocchi or a server of Swift on a loopback port: `python openstack_servers.py NAME PORT`.

It runs in the environment that has OpenStack's packages, in the folder that has their settings.
"""

import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 64


def keystone():
    from keystone.server.wsgi import initialize_public_application

    return initialize_public_application()


def gnocchi():
    from gnocchi import service
    from gnocchi.cli import manage
    from gnocchi.rest import app

    sys.argv += ["--config-file", "gnocchi.conf"]
    manage.upgrade()
    return app.load_app(service.prepare_service())


def swift(name):
    """Swift's own runner. It would read its secrets for hashing only from /etc/swift."""
    from swift.common import utils

    utils.SWIFT_CONF_FILE = str(Path("swift.conf").resolve())
    from swift.common.wsgi import run_wsgi

    sys.exit(run_wsgi(str(Path(f"{name}.conf").resolve()), f"{name}-server", verbose=True))


def main(name, port):
    del sys.argv[1:]
    if name not in ("keystone", "gnocchi"):
        swift(name)
    make_server("127.0.0.1", int(port), globals()[name](), Server).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
