"""SQL Server's connection strings: `Server=HOST,PORT;User Id=USER;...`, and `sqlserver://USER:PASSWORD@HOST:PORT?...`."""

import re

from metrics_adapter.sources.databases.login import Login, TlsMode, Url, address, refuse, vet_options

PORT = 1433

_PAIR = re.compile(r'[;\s]*+([^=;]++)=\s*+(?:"((?:[^"]|"")*+)"\s*+(?:;|\Z)|([^;]*+))')
_SYNONYMS = {
    **dict.fromkeys(("datasource", "address", "networkaddress", "addr"), "server"),
    **dict.fromkeys(("user", "uid"), "userid"),
    "pwd": "password",
    "initialcatalog": "database",
}
_TAKEN = ("server", "port", "userid", "password", "database", "encrypt", "trustservercertificate", "applicationintent")
_IGNORED = """
    applicationname appname commandtimeout connectiontimeout connectretrycount connectretryinterval connecttimeout
    dialtimeout disableretry keepalive log maxpoolsize minpoolsize multipleactiveresultsets multisubnetfailover
    packetsize persistsecurityinfo pooling timeout tlsmin workstationid
""".split()  # noqa: SIM905
_OTHER_LOGIN = "asks for another login than a user and a password"
_REFUSED = {
    **dict.fromkeys(("certificate", "servercertificate"), "names a file; give the CA as tls.ca"),
    **dict.fromkeys(("authenticator", "fedauth"), _OTHER_LOGIN),
    "failoverpartner": "names a second server; use the listener of an availability group",
}
_YES, _NO = ("true", "t", "1", "yes"), ("false", "f", "0", "no")


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs, place, text = [], 0, text.rstrip("; ")
    while place < len(text):
        pair = _PAIR.match(text, place) or refuse("must be like Server=HOST,PORT;User Id=USER;Password=PASSWORD")
        pairs.append((pair[1], pair[3].strip() if pair[2] is None else pair[2].replace('""', '"')))
        place = pair.end()
    return pairs


def _url_pairs(text: str) -> list[tuple[str, str]]:
    front, mark, query = text.partition("?")
    url = Url.parse(front + mark + query.replace("+", " "))
    if len(url.hosts) > 1:
        refuse("names several hosts")
    ((host, port),) = url.hosts
    parts = {"server": host + (url.database and f"\\{url.database}"), "port": port, "userid": url.username}
    return [*url.options.items(), *(pair for pair in (parts | {"password": url.password}).items() if pair[1])]


def _tls_mode(options: dict[str, str]) -> TlsMode:
    encrypt = options.get("encrypt", "no").lower()
    if encrypt in (*_YES, "mandatory", "strict"):
        return "on"
    if encrypt in (*_NO, "optional"):
        return "offered" if options.get("trustservercertificate", "").lower() in _NO else "unsaid"
    return "off" if encrypt == "disable" else refuse("has an encrypt option that is not true, false, strict or disable")


def parse(text: str) -> Login:
    """Raises WaitingError."""
    if text.startswith("odbc:"):
        refuse("is in ODBC's form; write it as Server=HOST,PORT;User Id=USER;Password=PASSWORD")
    pairs = _url_pairs(text) if text.startswith("sqlserver://") else _pairs(text)
    named = ((re.sub(r"\s", "", name.lower()), value) for name, value in pairs)
    options = {_SYNONYMS.get(name, name): value for name, value in named}
    for name in ("integratedsecurity", "trusted_connection"):
        if options.pop(name, "no").lower() not in _NO:
            refuse(_OTHER_LOGIN)
    vet_options(options, (*_TAKEN, *_IGNORED), _REFUSED)
    server, _, port = options.get("server", "").removeprefix("tcp:").partition(",")
    host, _, instance = server.partition("\\")
    if not (port := port.strip() or options.get("port", "")) and instance:
        refuse("names an instance but no port; Weir does not ask the SQL Server Browser, so give the port")
    user, password, database = (options.get(name, "") for name in ("userid", "password", "database"))
    intent = {"intent": "readonly"} if options.get("applicationintent", "").lower() == "readonly" else {}
    tls = _tls_mode(options)
    return Login((address(host.strip(), port or PORT),), user, password, database, tls, tls == "off", intent)
