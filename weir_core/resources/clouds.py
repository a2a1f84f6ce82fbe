"""The logins to Microsoft's and Google's clouds, which sources and secret stores share."""

from typing import Annotated

from weir_core.resources.access import Url
from weir_core.resources.base import Field, Model, Rule
from weir_core.resources.values import SecretValue, Value

PROJECT_PATTERN = r"[a-z0-9][-a-z0-9.:]*"

GoogleProject = Annotated[str, Field(pattern=f"^{PROJECT_PATTERN}$", max_length=128)]


class Entra(Model):
    tenant_id: Value | None = None
    """The tenant; for the pod's identity, that of its ServiceAccount by default."""
    client_id: Value | None = None
    """The application's or the managed identity's id, likewise."""
    client_secret: SecretValue | None = None
    """Without it Weir uses its pod's workload identity, which only a ClusterConnection may do."""
    authority_url: Url | None = None
    """Where `clientSecret` is sent; `https://login.microsoftonline.com` by default."""

    outlined = True
    rules = (
        Rule(
            "needs tenantId and clientId",
            None,
            lambda login: not login.client_secret or bool(login.tenant_id and login.client_id),
            "clientSecret",
        ),
        Rule(
            "is only for clientSecret; the pod's identity goes to its AZURE_AUTHORITY_HOST",
            None,
            lambda login: bool(login.client_secret or not login.authority_url),
            "authorityUrl",
        ),
    )


class Google(Model):
    service_account_key: SecretValue | None = None
    """A key file in JSON. Without it Weir uses its pod's own identity, which only a ClusterConnection may do."""
    project: GoogleProject | None = None
    """The project's id; that of the key or the pod by default."""
    url: Url | None = None
    """The API's URL, in place of Google's public one."""
