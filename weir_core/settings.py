"""The settings that both servers take. Each field is a flag and a WEIR_* variable."""

from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from weir_core.duration import parse_duration
from weir_core.errors import InvalidError
from weir_core.kube.kinds import POD_NAMESPACE
from weir_core.net.addresses import AddressPolicy
from weir_core.selectors import parse_field_selector, parse_selector
from weir_core.series import check_series_labels


class Address(NamedTuple):
    host: str
    port: int


def _address(text: str) -> Address:
    host, colon, port = text.rpartition(":")
    if not colon or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"{text!r} is not HOST:PORT or :PORT")
    return Address(host.strip("[]"), int(port))


def _split(given: str | list[str]) -> list[str]:
    joined = given if isinstance(given, str) else ",".join(given)
    return [part.strip() for part in joined.split(",") if part.strip()]


def _cidr(text: str) -> str:
    return str(ip_network(text, strict=False))


def _selector(text: str) -> str:
    return str(parse_selector(text))


def _field_selector(text: str) -> str:
    return str(parse_field_selector(text))


def _own_namespace() -> str:
    return POD_NAMESPACE.read_text().strip() if POD_NAMESPACE.exists() else "weir-system"


ListenAddress = Annotated[Address, NoDecode, BeforeValidator(_address)]
Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]
SeriesLabels = Annotated[Names, AfterValidator(check_series_labels)]
Cidrs = Annotated[list[Annotated[str, AfterValidator(_cidr)]], NoDecode, BeforeValidator(_split)]
Seconds = Annotated[float, BeforeValidator(parse_duration), Field(gt=0)]
SelectorText = Annotated[str, AfterValidator(_selector)]
FieldSelectorText = Annotated[str, AfterValidator(_field_selector)]


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WEIR_", use_attribute_docstrings=True, env_ignore_empty=True)

    kubeconfig: Path | None = None
    """A kubeconfig, outside a cluster."""
    context: str | None = None
    """The kubeconfig's context to use."""
    namespaces: Names = Field(default_factory=list)
    """Work only in these namespaces; repeat it or use commas. All by default."""
    weir_namespace: str = Field(default_factory=_own_namespace)
    """Weir's own namespace, for the Lease and for ClusterConnections' Secrets. The pod's by default."""
    allow_cidr: Cidrs = Field(default_factory=list)
    """An address range that Connections may reach, though a wider one is denied."""
    deny_cidr: Cidrs = Field(default_factory=list)
    """An address range that Connections may not reach, beside loopback and link-local."""
    metrics_address: ListenAddress = Field(":8080")  # type: ignore[assignment]
    """Where to serve /metrics."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least severe level to log."""
    log_format: Literal["text", "json"] = "text"
    """How to write the log."""
    log_file: Path | None = None
    """Write the log to this file too. Each replica needs its own."""
    log_max_age: Seconds = Field("168h")  # type: ignore[assignment]
    """How long to keep it. The file is rotated after a seventh of this, and older ones are deleted."""

    @classmethod
    def load(cls, flags: dict[str, object]) -> Self:
        """Read `flags` over the environment, or raise InvalidError naming each bad one."""
        try:
            return cls(**flags)  # type: ignore[arg-type]
        except ValidationError as error:
            faults = [
                f"--{name.replace('_', '-')} (WEIR_{name.upper()}): {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()
                for name in map(str, fault["loc"][:1])
            ]
            raise InvalidError("InvalidSetting", "; ".join(faults)) from None

    @property
    def address_policy(self) -> AddressPolicy:
        return AddressPolicy.parse(self.allow_cidr, self.deny_cidr)
