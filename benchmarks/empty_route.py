"""The baseline for serving: a FastAPI route that does nothing, under the adapter's own server and TLS settings.

Usage: python -m benchmarks.empty_route PORT CERT KEY CLIENT_CA
"""

import ssl
import sys

from fastapi import FastAPI

from weir_core.serving import HttpServer, RotatingContext, run_process
from weir_core.settings import Address

app = FastAPI(openapi_url=None)


@app.get("/empty")
async def empty():
    return {}


def main(port, cert, key, client_ca):
    tls = RotatingContext(ssl.PROTOCOL_TLS_SERVER)
    tls.current = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.current.load_cert_chain(cert, key)
    tls.current.load_verify_locations(client_ca)
    tls.current.verify_mode = ssl.CERT_OPTIONAL
    run_process(HttpServer(app, Address("127.0.0.1", int(port)), tls).run)


if __name__ == "__main__":
    main(*sys.argv[1:])
