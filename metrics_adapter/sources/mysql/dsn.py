"""The connection strings of Go's MySQL driver: USER:PASSWORD@tcp(HOST:PORT)/DATABASE?OPTIONS."""

import re

from metrics_adapter.sources.databases.login import (
    Login,
    TlsMode,
    address,
    decoded,
    parameters,
    refuse,
    split_host,
    vet_options,
)

PORT = 3306

_TLS_MODES: dict[str, TlsMode] = {
    "false": "off",
    "0": "off",
    "preferred": "offered",
    "true": "on",
    "1": "on",
    "skip-verify": "on",
}
_IGNORED = """
    allowAllFiles allowCleartextPasswords allowFallbackToPlaintext allowNativePasswords autocommit charset
    checkConnLiveness clientFoundRows collation columnsWithAlias compress connectionAttributes interpolateParams loc
    maxAllowedPacket multiStatements parseTime readTimeout rejectReadOnly timeTruncate timeout writeTimeout
""".split()  # noqa: SIM905
_REFUSED = {"serverPubKey": "names a key that is built into a Go program; use TLS instead"}
_FORM = "must be like USER:PASSWORD@tcp(HOST:PORT)/DATABASE"


def parse(text: str) -> Login:
    """The password is not escaped, so the last / and the last @ before it are the separators. Raises WaitingError."""
    front, _, back = text.rpartition("/")
    user, _, place = front.rpartition("@")
    if place.startswith("unix"):
        refuse("names a Unix socket; Weir connects only over TCP")
    network = re.fullmatch(r"tcp[46]?\((.+)\)", place) or refuse(_FORM)
    host, port = split_host(network[1])
    username, _, password = user.partition(":")
    database, _, query = back.partition("?")
    options = parameters(query)
    vet_options(options, ("tls", "time_zone", *_IGNORED), _REFUSED)
    if options.get("allowAllFiles", "false").lower() not in ("false", "0"):
        refuse("has the option allowAllFiles, which lets the server read the client's files")
    tls = _TLS_MODES.get(options["tls"].lower()) if "tls" in options else "unsaid"
    if tls is None:
        refuse("has a tls option that is not true, false, skip-verify or preferred; give the CA as tls.ca")
    settings = {}
    if "time_zone" in options:
        zone = re.fullmatch(r"""(['"]?)([-+:/A-Za-z0-9_]{1,64})\1""", options["time_zone"])
        settings["time_zone"] = zone[2] if zone else refuse("has a time_zone that is neither a name nor an offset")
    return Login((address(host, port or PORT),), username, password, decoded(database), tls, tls == "off", settings)
