"""PostgreSQL's connection strings: the URL and the keyword form."""

import re

from metrics_adapter.sources.databases.login import Address, Login, TlsMode, Url, address, refuse, vet_options
from weir_core.sources.postgresql import TLS_MODES

PORT = 5432
SETTINGS = ("search_path", "timezone")
"""Those that are set in each transaction."""

_SESSIONS = ("any", "read-write", "read-only", "primary", "standby")
_TAKEN = ("host", "port", "dbname", "user", "password", "sslmode", "sslnegotiation", "target_session_attrs", *SETTINGS)
_IGNORED = """
    application_name fallback_application_name channel_binding client_encoding connect_timeout gssencmode keepalives
    keepalives_count keepalives_idle keepalives_interval load_balance_hosts sslcompression sslrootcert sslsni
    statement_timeout tcp_user_timeout default_query_exec_mode statement_cache_capacity description_cache_capacity
    pgbouncer pool_max_conns pool_min_conns pool_max_conn_lifetime pool_max_conn_idle_time
""".split()  # noqa: SIM905
_REFUSED = {
    **dict.fromkeys(("sslcert", "sslkey", "sslpassword"), "is for a file; give tls.cert and tls.key instead"),
    **dict.fromkeys(("passfile", "service", "servicefile", "sslcrl", "sslcrldir", "sslkeylogfile"), "names a file"),
    **dict.fromkeys(("krbsrvname", "krbspn", "gsslib", "gssdelegation"), "is for the pod's own Kerberos identity"),
    "hostaddr": "Weir does not take; give the address as host",
    "options": "can change any setting; give search_path and timezone as options of their own",
}
_KEYWORD = re.compile(r"\s*+(\w++)\s*+=\s*+(?:'((?:[^'\\]|\\.)*+)'|(?!')((?:[^\s\\]|\\.)*+))", re.DOTALL | re.ASCII)


def _keywords(text: str) -> dict[str, str]:
    found, position = {}, 0
    while position < len(text):
        pair = _KEYWORD.match(text, position) or refuse("must be a postgresql:// URL, or like host=db user=weir")
        found[pair[1]] = re.sub(r"\\(.)", r"\1", pair[2] or pair[3] or "", flags=re.DOTALL)
        position = pair.end()
    return found


def _addresses(hosts: list[str], ports: list[str]) -> tuple[Address, ...]:
    if len(ports) not in (1, len(hosts)):
        refuse("must have one port, or one for each host")
    return tuple(address(host, ports[index % len(ports)] or PORT) for index, host in enumerate(hosts))


def _tls(options: dict[str, str]) -> TlsMode:
    if options.get("sslrootcert", "system") != "system":
        refuse("has the option sslrootcert, which names a file; give tls.ca instead")
    if options.get("gssencmode") == "require":
        refuse("has gssencmode=require, which is for the pod's own Kerberos identity")
    mode = TLS_MODES.get(options.get("sslmode") or "prefer")
    if mode is None:
        refuse(f"has an sslmode that is not one of {', '.join(TLS_MODES)}")
    if "sslrootcert" in options or options.get("channel_binding") == "require":
        return "on" if mode != "off" else refuse("has sslmode=disable beside an option that needs TLS")
    return mode


def parse(text: str) -> Login:
    """Raises WaitingError."""
    if text.startswith(("postgresql://", "postgres://")):
        url = Url.parse(text)
        given, (hosts, ports) = url.options, map(",".join, zip(*url.hosts, strict=True))
        options = {"host": hosts, "port": ports, "user": url.username, "password": url.password, "dbname": url.database}
    else:
        given, options = _keywords(text), {}
    given = {{"database": "dbname", "TimeZone": "timezone"}.get(name, name): value for name, value in given.items()}
    vet_options(given, (*_TAKEN, *_IGNORED), _REFUSED)
    options |= given
    if options.get("target_session_attrs", "any") not in _SESSIONS:
        refuse(f"has a target_session_attrs that is not one of {', '.join(_SESSIONS)}")
    tls = _tls(options)
    return Login(
        _addresses(options.get("host", "").split(","), options.get("port", "").split(",")),
        options.get("user", ""),
        options.get("password", ""),
        options.get("dbname", ""),
        tls,
        forbids_tls=tls == "off",
        options={name: options[name] for name in ("target_session_attrs", *SETTINGS) if name in options},
    )
