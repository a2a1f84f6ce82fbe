"""How to reach the rules' Prometheus: the --prometheus-* flags as a URL, TLS settings and headers."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from metrics_adapter.settings import AdapterSettings
from weir_core.errors import InvalidError, TransientError, WaitingError
from weir_core.kube.client import Kube
from weir_core.kube.kinds import POD_NAMESPACE
from weir_core.logins.oauth import basic_authorization
from weir_core.net.http import encode_url
from weir_core.net.tls import client_context

_SERVICE_ACCOUNT = POD_NAMESPACE.parent
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")


@dataclass
class Access:
    url: str
    tls: ssl.SSLContext | None
    fixed_headers: dict[str, str] = field(repr=False)
    token_file: Path | None
    kubeconfig: Kube | None

    @classmethod
    async def of(cls, settings: AdapterSettings) -> "Access":
        """Raises InvalidError."""
        url, headers = _url_and_login(settings.prometheus_url)
        headers |= _headers(settings.prometheus_header)
        token, ca = settings.prometheus_token_file, settings.prometheus_ca_file
        cert, key = settings.prometheus_client_tls_cert_file, settings.prometheus_client_tls_key_file
        if bool(cert) != bool(key):
            raise _invalid("give both --prometheus-client-tls-cert-file and --prometheus-client-tls-key-file")
        if settings.prometheus_auth_incluster:
            if settings.prometheus_auth_config:
                raise _invalid("give either --prometheus-auth-incluster or --prometheus-auth-config")
            token, ca = token or _SERVICE_ACCOUNT / "token", ca or _SERVICE_ACCOUNT / "ca.crt"
        _read(token)
        try:
            tls = client_context(_read(ca), _read(cert), _read(key)) if ca or cert else None
        except WaitingError as error:
            raise _invalid(name_flags(error.message)) from None
        kubeconfig = None
        if path := settings.prometheus_auth_config:
            try:
                kubeconfig = await Kube.connect(path, agent="weir-adapter")
            except InvalidError as error:
                raise _invalid(error.message.replace("--kubeconfig", "--prometheus-auth-config")) from None
            tls = tls or kubeconfig.tls_context()
        return cls(url, tls, headers, token, kubeconfig)

    async def headers(self) -> dict[str, str]:
        """The token file is read each time, since the kubelet replaces it. Raises TransientError."""
        if "Authorization" in self.fixed_headers:
            return self.fixed_headers
        try:
            token = _read(self.token_file)
        except InvalidError as error:
            raise TransientError("AuthenticationFailed", error.message) from None
        login = f"Bearer {token.strip()}" if token else self.kubeconfig and await self.kubeconfig.authorization()
        return self.fixed_headers | ({"Authorization": login} if login else {})

    async def close(self) -> None:
        if self.kubeconfig:
            await self.kubeconfig.close()


def name_flags(message: str) -> str:
    """Shared code names a Connection's fields."""
    for name, flag in (("ca", "ca"), ("cert", "client-tls-cert"), ("key", "client-tls-key")):
        message = message.replace(f"tls.{name}", f"--prometheus-{flag}-file")
    return message


def _url_and_login(text: str) -> tuple[str, dict[str, str]]:
    try:
        parts = urlsplit(text)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
        url = encode_url(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}").rstrip("/")
    except (ValueError, WaitingError):
        raise _invalid("--prometheus-url must be an http or https URL, such as http://prometheus:9090") from None
    if parts.username is None:
        return url, {}
    return url, {"Authorization": basic_authorization(unquote(parts.username), unquote(parts.password or ""))}


def _headers(given: list[str]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, _, value in (text.partition("=") for text in given):
        if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
            raise _invalid("--prometheus-header must be NAME=VALUE, on one line")
        name = name.title()
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _read(path: Path | None) -> str | None:
    try:
        return path.read_text("utf-8-sig", errors="replace") if path else None
    except OSError as error:
        raise _invalid(f"cannot read {path}, for the login to Prometheus: {error.strerror}") from None


def _invalid(message: str) -> InvalidError:
    return InvalidError("InvalidSetting", message)
