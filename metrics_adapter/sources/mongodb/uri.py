"""MongoDB's connection strings: mongodb:// and mongodb+srv://."""

from metrics_adapter.sources.databases.login import Login, Url, address, refuse, vet_options

PORT = 27017
SRV = "srv"
"""The key in a Login's options that says that its host has SRV records."""

_BOOLEAN = ("true", "false")
# With the values that each may have, where they are few.
_TAKEN: dict[str, tuple[str, ...]] = {
    "authMechanism": ("SCRAM-SHA-256", "SCRAM-SHA-1", "MONGODB-X509", "PLAIN", "DEFAULT"),
    "authSource": (),
    "directConnection": _BOOLEAN,
    "loadBalanced": _BOOLEAN,
    "maxStalenessSeconds": (),
    "readConcernLevel": ("local", "available", "majority", "linearizable", "snapshot"),
    "readPreference": ("primary", "primaryPreferred", "secondary", "secondaryPreferred", "nearest"),
    "replicaSet": (),
    "srvServiceName": (),
    "ssl": _BOOLEAN,
    "tls": _BOOLEAN,
}
_IGNORED = """
    appName compressors connect connectTimeoutMS heartbeatFrequencyMS journal localThresholdMS maxConnecting
    maxIdleTimeMS maxPoolSize minPoolSize retryReads retryWrites serverMonitoringMode
    serverSelectionTimeoutMS serverSelectionTryOnce socketTimeoutMS srvMaxHosts sslInsecure timeoutMS
    tlsAllowInvalidCertificates tlsAllowInvalidHostnames tlsDisableOCSPEndpointCheck tlsInsecure uuidRepresentation w
    waitQueueTimeoutMS wtimeoutMS zlibCompressionLevel
""".split()  # noqa: SIM905
_CLIENT_FILES = ("tlsCertificateKeyFile", "tlsCertificateFile", "tlsPrivateKeyFile", "sslClientCertificateKeyFile")
_REFUSED = {
    **dict.fromkeys(("tlsCAFile", "sslCertificateAuthorityFile"), "names a file; give tls.ca instead"),
    **dict.fromkeys((*_CLIENT_FILES, "tlsCertificateKeyFilePassword"), "is for a file; give tls.cert and tls.key"),
    "tlsCRLFile": "names a file",
    **dict.fromkeys(("authMechanismProperties", "gssapiServiceName"), "is for the pod's own identity"),
    "proxyHost": "would get around the address checks",
    "readPreferenceTags": "Weir does not take; use readPreference alone",
}
_AMBIENT = ("MONGODB-AWS", "MONGODB-OIDC", "GSSAPI")
_SPELLING = {name.lower(): name for name in (*_TAKEN, *_IGNORED, *_REFUSED)}


def _options(given: dict[str, str]) -> dict[str, str]:
    options = {_SPELLING.get(name.lower(), name): value for name, value in given.items()}
    if (mechanism := options.get("authMechanism", "").upper()) in _AMBIENT:
        refuse(f"has authMechanism={mechanism}, which can use the pod's own identity; use a password or a certificate")
    vet_options(options, (*_TAKEN, *_IGNORED), _REFUSED)
    taken = {name: value for name, value in options.items() if name in _TAKEN}
    for name, value in taken.items():
        if among := {choice.lower(): choice for choice in _TAKEN[name]}:
            taken[name] = among.get(value.lower()) or refuse(f"must have as {name} one of {', '.join(_TAKEN[name])}")
    return taken


def parse(text: str) -> Login:
    """Raises WaitingError."""
    if not text.startswith(("mongodb://", "mongodb+srv://")):
        refuse("must begin with mongodb:// or mongodb+srv://")
    url, srv = Url.parse(text), text.startswith("mongodb+srv")
    options = _options(url.options)
    if srv and (len(url.hosts) > 1 or url.hosts[0][1]):
        refuse("must have one host and no port after mongodb+srv://")
    stated = {options.pop(name) for name in ("tls", "ssl") if name in options}
    if len(stated) > 1:
        refuse("has tls and ssl options that differ")
    return Login(
        tuple(address(host, port or PORT) for host, port in url.hosts),
        url.username,
        url.password,
        url.database,
        "on" if "true" in stated or (srv and not stated) else "off",
        forbids_tls="false" in stated,
        options=options | ({SRV: "true"} if srv else {}),
    )
