"""What Azure's sources share: a namespace for messages, and KEDA's clouds and pod identity."""

from typing import Annotated, NamedTuple

from weir_core.resources.access import Tls
from weir_core.resources.base import Field, Model, exactly_one_of, together
from weir_core.resources.clouds import Entra
from weir_core.resources.declaration import AUTH_ENV, Json, Order, Trigger
from weir_core.resources.values import SecretValue

HOST_PATTERN = r"^[-A-Za-z0-9.]+(:[0-9]{1,5})?$"


class MessagingSystem(Model):
    connection_string: SecretValue | None = None
    """It holds the address, and a key or a signature."""
    host: Annotated[str, Field(pattern=HOST_PATTERN, max_length=262)] | None = None
    """For `entra`, the namespace, like `NAME.servicebus.windows.net`."""
    entra: Entra | None = None
    """Log in with Microsoft Entra ID."""
    tls: Tls | None = None
    """TLS settings; the system's roots by default."""

    rules = (exactly_one_of("connection_string", "entra"), together("host", "entra"))


class Cloud(NamedTuple):
    """None stands for Weir's default."""

    messaging: str
    storage: str | None = None
    authority: str | None = None
    management: str | None = None
    logs: str | None = None


_CLOUDS = {
    "azurepubliccloud": Cloud("servicebus.windows.net"),
    "azureusgovernmentcloud": Cloud(
        "servicebus.usgovcloudapi.net",
        "core.usgovcloudapi.net",
        "https://login.microsoftonline.us",
        "https://management.usgovcloudapi.net",
        "https://api.loganalytics.us",
    ),
    "azurechinacloud": Cloud(
        "servicebus.chinacloudapi.cn",
        "core.chinacloudapi.cn",
        "https://login.chinacloudapi.cn",
        "https://management.chinacloudapi.cn",
        "https://api.loganalytics.azure.cn",
    ),
}
CLOUD_NAMES = "must be AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud or Private"


def cloud_named(name: str) -> Cloud | None:
    return _CLOUDS.get(name.lower() or "azurepubliccloud")


def cloud_of(trigger: Trigger, *of_private: str) -> Cloud | None:
    """None for a private one, whose addresses are under those keys."""
    name = trigger.text("cloud")
    if name.lower() == "private":
        return None
    trigger.drop(*of_private, why="it counts only when cloud is Private")
    return cloud_named(name) or trigger.refuse("cloud", CLOUD_NAMES)


def pod_identity(trigger: Trigger) -> Json | None:
    """A Weir Entra, if the trigger logs in as the pod."""
    provider = trigger.identity("provider")
    if provider in ("", "none"):
        return None
    if provider != "azure-workload":
        trigger.refuse("provider", "of the pod identities, Weir has only azure-workload for Azure")
    trigger.lose("identityAuthorityHost", why="Weir asks the authority in the adapter's AZURE_AUTHORITY_HOST")
    trigger.needs_cluster_connection("the login is the pod's Azure identity: give Weir's adapter what KEDA has")
    ids = {"clientId": trigger.identity("identityId"), "tenantId": trigger.identity("identityTenantId")}
    return {name: {"value": text} for name, text in ids.items() if text}


def entra_login(trigger: Trigger, cloud: Cloud | None, client: str, secret: str, order: Order) -> Json:
    """A Weir Entra: the pod's identity, or else the client whose id and secret are under these keys."""
    # Else a trigger could have the secret of a ClusterTriggerAuthentication sent to an address of its own.
    trigger.drop("activeDirectoryEndpoint", why="KEDA does not use it either")
    if (login := pod_identity(trigger)) is not None:
        trigger.drop("tenantId", client, secret, why="the pod's identity comes first")
        return login
    return {
        "tenantId": trigger.value("tenantId", order=order) or trigger.missing("tenantId"),
        "clientId": trigger.value(client, order=order) or trigger.missing(client),
        "clientSecret": trigger.secret(secret, order=order) or trigger.missing(secret),
        "authorityUrl": cloud and cloud.authority,
    }


def messaging_system(trigger: Trigger, namespace: str, order: Order) -> Json:
    """A MessagingSystem. `namespace` is the key of its name."""
    if (login := pod_identity(trigger)) is None:
        trigger.drop(namespace, "cloud", "endpointSuffix", why="the connection string holds the address")
        return {"connectionString": trigger.secret("connection", order=AUTH_ENV) or trigger.missing("connection")}
    trigger.drop("connection", why="the pod's identity comes first")
    cloud = cloud_of(trigger, "endpointSuffix")
    suffix = cloud.messaging if cloud else trigger.required("endpointSuffix")
    return {"host": f"{trigger.required(namespace, order=order)}.{suffix}", "entra": login}
