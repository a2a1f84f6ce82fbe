import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics_adapter.sources.mysql.handshake import CLIENT_SSL, Handshake
from weir_core.net.resolving import RefusedError

CLEAR = b"\xfemysql_clear_password\0"


def packet(payload):
    return len(payload).to_bytes(4, "little") + payload


def greeting(capabilities):
    return packet(b"\x0a9.0.0\0\1\0\0\0saltsalt\0" + capabilities.to_bytes(2, "little"))


@pytest.mark.parametrize(
    ("tls", "sent", "wanted"),
    [
        ("on", greeting(CLIENT_SSL) + packet(CLEAR), []),
        ("offered", greeting(CLIENT_SSL) + packet(CLEAR), []),
        ("unsaid", greeting(CLIENT_SSL) + packet(CLEAR), ["AuthenticationFailed"]),
        ("off", greeting(CLIENT_SSL) + packet(CLEAR), ["AuthenticationFailed"]),
        ("offered", greeting(0) + packet(CLEAR), ["no TLS", "AuthenticationFailed"]),
        ("on", greeting(0), ["TLSFailed"]),
        ("on", packet(b"\x0a" + b"x" * 40), ["BadResponse"]),
        ("on", packet(b"\xff\x10\x04Too many connections"), []),
    ],
)
@given(size=st.integers(1, 64))
def test_the_verdict_is_the_same_however_the_bytes_arrive(tls, sent, wanted, size):
    events = []
    handshake = Handshake(tls, lambda: events.append("no TLS"))
    try:
        for start in range(0, len(sent), size):
            handshake.vet(sent[start : start + size])
    except RefusedError as refusal:
        events.append(refusal.reason)
    assert events == wanted
