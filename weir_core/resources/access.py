"""The addresses and logins that several kinds of system share."""

from typing import Annotated, Literal

from weir_core.resources.base import Field, Model, ObjectName, Rule, at_most_one_of, exactly_one_of, together
from weir_core.resources.values import SecretValue, Value

URL_PATTERN = r"^https?://[^\s/?#@]+(/[^\s?#]*)?$"
HOST_PORT_PATTERN = r"^(\[[0-9A-Fa-f:.]+\]|[-A-Za-z0-9_.]+):[0-9]{1,5}$"

Url = Annotated[str, Field(pattern=URL_PATTERN, max_length=2048)]
HostPort = Annotated[str, Field(pattern=HOST_PORT_PATTERN, max_length=262)]
ShortText = Annotated[str, Field(min_length=1, max_length=2048)]


class ConnectionRef(Model):
    name: ObjectName
    """The name of a Connection in this namespace, or of a ClusterConnection."""
    kind: Literal["Connection", "ClusterConnection"] = "Connection"
    """Which of the two it is."""


class Tls(Model):
    ca: Value | None = None
    """PEM certificates to trust in place of the system's roots."""
    cert: Value | None = None
    """A PEM client certificate."""
    key: SecretValue | None = None
    """Its unencrypted PEM private key."""

    outlined = True
    rules = (together("cert", "key"),)


class OAuth(Model):
    token_url: Url
    """The token endpoint, asked with the client-credentials grant."""
    client_id: Value
    """The client's id."""
    client_secret: SecretValue
    """The client's secret."""
    scopes: Annotated[tuple[ShortText, ...], Field(max_length=64)] = ()
    """The scopes to ask for."""
    audience: ShortText | None = None
    """Whom the token is for, where the token endpoint asks for that."""
    tls: Tls | None = None
    """TLS settings for the token endpoint; the system's roots by default."""

    outlined = True


class Aws(Model):
    region: Annotated[str, Field(pattern=r"^[a-z0-9-]+$", max_length=63)]
    """The AWS region."""
    role_arn: ShortText | None = None
    """A role to assume."""
    external_id: ShortText | None = None
    """The external id that the role asks for."""
    access_key_id: Value | None = None
    """Without it Weir uses its pod's own identity, which only a ClusterConnection may do."""
    secret_access_key: SecretValue | None = None
    """The secret of `accessKeyId`."""
    session_token: SecretValue | None = None
    """The token that comes with temporary keys."""

    outlined = True
    rules = (
        together("access_key_id", "secret_access_key"),
        Rule("needs accessKeyId", None, lambda aws: bool(aws.access_key_id or not aws.session_token), "sessionToken"),
    )


class BasicAuth(Model):
    username: Value
    """The user's name."""
    password: SecretValue
    """The user's password."""

    outlined = True


class Header(Value):
    name: Annotated[str, Field(pattern=r"^[-A-Za-z0-9_]+$", max_length=128)]
    """The header's name."""


class HttpSystem(Model):
    url: Url | None = None
    """The base URL, with no credentials or query in it."""
    url_from: Value | None = None
    """The same, from a Secret or a ConfigMap."""
    tls: Tls | None = None
    """TLS settings for an https URL; the system's roots by default."""
    bearer_token: SecretValue | None = None
    """A token for the Authorization header."""
    basic_auth: BasicAuth | None = None
    """A user and password for the Authorization header."""
    oauth: OAuth | None = None
    """A client whose token, renewed as needed, goes in the Authorization header."""
    headers: Annotated[tuple[Header, ...], Field(max_length=32)] = ()
    """Further headers, such as a tenant id."""

    rules = (exactly_one_of("url", "url_from"), at_most_one_of("bearer_token", "basic_auth", "oauth"))
