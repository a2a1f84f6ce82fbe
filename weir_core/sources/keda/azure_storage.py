"""KEDA's `azure-queue` and `azure-blob` triggers."""

from weir_core.sources.keda.trigger import ANYWHERE, Json, Mapped, Order, Trigger

_CLOUDS = {
    "azurepubliccloud": None,
    "azureusgovernmentcloud": "core.usgovcloudapi.net",
    "azurechinacloud": "core.chinacloudapi.cn",
}


def map_trigger(trigger: Trigger) -> Mapped:
    if trigger.type == "azure-queue":
        visible = trigger.choice("queueLengthStrategy", among=("all", "visibleonly")) == "visibleonly"
        query = {"queue": {"name": trigger.required("queueName"), "visibleOnly": visible or None}}
        system, threshold = _system(trigger, "queue", ANYWHERE), trigger.number("queueLength", default=5)
        return Mapped("azureStorage", system, query, threshold, trigger.number("activationQueueLength"))
    system, threshold = _system(trigger, "blob", ("auth", "env", "metadata")), trigger.number("blobCount", default=5)
    return Mapped("azureStorage", system, {"blobs": _blobs(trigger)}, threshold, trigger.number("activationBlobCount"))


def _blobs(trigger: Trigger) -> Json:
    recursive, delimiter = trigger.flag("recursive"), trigger.text("blobDelimiter", default="/")
    prefix, glob = trigger.text("blobPrefix"), trigger.text("globPattern").removeprefix("/")
    flat = recursive or bool(glob)
    return {
        "container": trigger.required("blobContainerName"),
        "prefix": (prefix if recursive else prefix + delimiter) if prefix else None,  # KEDA takes it for a folder
        "delimiter": None if flat or delimiter == "/" else delimiter,
        "recursive": flat or None,
        "glob": glob or None,
    }


def _system(trigger: Trigger, service: str, order: Order) -> Json:
    provider = trigger.identity("provider")
    if provider in ("", "none"):
        trigger.drop("accountName", "cloud", "endpointSuffix", why="the connection string holds the address")
        return {"connectionString": trigger.secret("connection", order=order) or trigger.missing("connection")}
    if provider != "azure-workload":
        trigger.refuse("provider", "of the pod identities, Weir has only azure-workload for Azure Storage")
    trigger.drop("connection", why="the pod's identity comes first")
    trigger.lose("identityAuthorityHost", why="Weir asks the authority in the adapter's AZURE_AUTHORITY_HOST")
    trigger.needs_cluster_connection("the login is the pod's Azure identity: give Weir's adapter what KEDA has")
    ids = {"clientId": trigger.identity("identityId"), "tenantId": trigger.identity("identityTenantId")}
    login = {
        "accountName": trigger.required("accountName"),
        "workloadIdentity": {name: text for name, text in ids.items() if text},
    }
    cloud = trigger.text("cloud", default="AzurePublicCloud").lower()
    if cloud == "private":
        return login | {f"{service}Url": f"https://{login['accountName']}.{trigger.required('endpointSuffix')}"}
    if cloud not in _CLOUDS:
        trigger.refuse("cloud", "must be AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud or Private")
    trigger.drop("endpointSuffix", why="it counts only when cloud is Private")
    return login | {"endpointSuffix": _CLOUDS[cloud]}
