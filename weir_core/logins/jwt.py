"""JSON Web Tokens that are signed with a private RSA key."""

import base64
import json
from collections.abc import Mapping

from weir_core.net.threads import in_thread

_LONGEST_KEY = 4000
"""Enough for 4,096 bits. Checking a longer key takes seconds."""


async def signed_jwt(claims: Mapping[str, object], pem: str, key_id: str = "") -> str:
    """By RS256. Raises ValueError unless `pem` is an unencrypted RSA key of at most 4,096 bits."""
    header = {"alg": "RS256", "typ": "JWT"} | ({"kid": key_id} if key_id else {})
    signed = b".".join(_encoded(json.dumps(part).encode()) for part in (header, claims))
    return (signed + b"." + _encoded(await in_thread(_signature, signed, pem))).decode()


def _encoded(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def _signature(data: bytes, pem: str) -> bytes:
    # It loads OpenSSL a second time, which most processes never need.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import padding, rsa

    try:
        key = serialization.load_pem_private_key(pem.encode(), None) if len(pem) <= _LONGEST_KEY else None
    except (TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey):
        raise ValueError
    return key.sign(data, padding.PKCS1v15(), hashes.SHA256())
