"""TLS for a Connection that says nothing of it, to a server that offers it."""

import ssl
from functools import cache


@cache
def unverified_context() -> ssl.SSLContext:
    """It stands only in place of clear text. Such a Connection names no CA, and most servers sign for themselves."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
