"""The parameters that a TriggerAuthentication or a ClusterTriggerAuthentication gives a trigger."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from weir_core.keda.environment import Context, Environment
from weir_core.keda.fields import Field
from weir_core.resources.declaration import Json
from weir_core.resources.values import API_SERVER
from weir_core.sources.azure import CLOUD_NAMES, cloud_named
from weir_core.sources.keda.settings import Given, RefusedError

KINDS = ("TriggerAuthentication", "ClusterTriggerAuthentication")
_HOLDERS = {"configMapTargetRef": "ConfigMap", "secretTargetRef": "Secret"}
_POD_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"
_CERTIFICATE = ("commonName", "altNames", "ipSans", "uriSans", "ttl")
_STORE = "secretStores"
"""In a reference, the part of `secretStores` that it needs, until `lift_stores` takes it out."""


def authenticate(ref: Field, environment: Environment) -> tuple[dict[str, Given], dict[str, Given]]:
    """The parameters, and the fields of `podIdentity`. As in KEDA, a later source overwrites an earlier one."""
    if not ref:
        return {}, {}
    context, kind, name = environment.context, ref["kind"].text(KINDS[0]), ref["name"].required()
    context.report.others(ref, ("kind", "name"))
    if kind not in KINDS:
        ref["kind"].refuse(f"must be {' or '.join(KINDS)}")
    cluster = kind == KINDS[1]
    found = context.inventory.find("keda.sh/v1alpha1", kind, "" if cluster else ref.item.namespace, name)
    spec = found["spec"] if found else ref.refuse(f"{kind} {name} {context.absent}")
    known = ("podIdentity", "env", "filePath", "boundServiceAccountToken", "oauth2", *_HOLDERS, *_STORES)
    context.report.others(spec, known)
    if spec["filePath"]:
        spec["filePath"].refuse("Weir cannot see this file of KEDA's pod; put its parameters in a Secret")
    parameters = {}
    for entry in spec["env"].each():
        variable = environment.find(entry["name"].required(), entry["containerName"].text())
        if variable is None:
            context.report.note(entry, "the target has no such variable")
        else:
            parameters[entry["parameter"].required()] = replace(variable, place=entry) if variable.fault else variable
    for key, holder in _HOLDERS.items():
        for entry in spec[key].each():
            held = context.held(entry, holder, entry["name"].required(), entry["key"].required(), cluster=cluster)
            parameters[entry["parameter"].required()] = held
    parameters |= _fetched(context, spec, cluster)
    if spec["oauth2"]:
        parameters |= _oauth2(context, spec["oauth2"], cluster)
    identity = {key: Given(field, field.text()) for key, field in spec["podIdentity"].entries().items()}
    return parameters, {} if spec["podIdentity"]["provider"].text("none") == "none" else identity


def _oauth2(context: Context, oauth: Field, cluster: bool) -> dict[str, Given]:
    context.report.others(oauth, ("type", "clientId", "clientSecret", "tokenUrl", "scopes", "tokenUrlParams"))
    ref, more = oauth["clientSecret"]["valueFrom"]["secretKeyRef"], oauth["tokenUrlParams"]
    return {
        "oauthTokenURI": Given(oauth["tokenUrl"], oauth["tokenUrl"].text()),
        "clientID": Given(oauth["clientId"], oauth["clientId"].text()),
        "clientSecret": context.held(ref, "Secret", ref["name"].required(), ref["key"].required(), cluster=cluster),
        "scopes": Given(oauth["scopes"], ",".join(scope.text() for scope in oauth["scopes"].each())),
        "endpointParams": Given(more, "&".join(f"{key}={each.text()}" for key, each in more.entries().items())),
    }


def lift_stores(node: Any, stores: Json) -> Any:
    """`node` with the stores of its references moved into `stores`, which so has only those that are used."""
    if isinstance(node, list):
        return [lift_stores(child, stores) for child in node]
    if not isinstance(node, dict):
        return node
    stores.update(node.get(_STORE, {}))
    return {key: lift_stores(child, stores) for key, child in node.items() if key != _STORE}


def _fetched(context: Context, spec: Field, cluster: bool) -> dict[str, Given]:
    parameters, logins = {}, _Logins(context, cluster)
    for key, (name, holder, login, reference) in _STORES.items():
        entries = spec[key]["secrets"].each()
        store = {name: login(logins, spec[key])} if entries else {}
        for entry in entries:
            found = {holder: reference(entry), _STORE: store}
            parameters[entry["parameter"].required()] = Given(entry, None, found, f"in {key}")
    for entry in spec["boundServiceAccountToken"].each():
        token = logins.account(entry["serviceAccountName"])
        token |= {"namespace": context.options.keda_namespace} if cluster else {}
        parameters[entry["parameter"].required()] = Given(entry, None, {"serviceAccountToken": token}, "a token")
    return parameters


def _texts(field: Field, **keys: str) -> Json:
    """By Weir's names, the texts that are under KEDA's."""
    return {name: text for name, key in keys.items() if (text := field[key].text())}


def _vault_ref(entry: Field) -> Json:
    ref: Json = {"path": entry["path"].required().strip("/"), "key": entry["key"].required()}
    if entry["type"].choice(("secret", "secretV2", "pki"), "secret") != "pki":
        return ref
    asked = entry["pkiData"]
    asked["format"].choice(("pem",), "pem")
    if asked["otherSans"]:
        asked["otherSans"].refuse("Weir asks Vault for no such names")
    return ref | {"certificate": _texts(asked, **{key: key for key in _CERTIFICATE})}


@dataclass(frozen=True)
class _Logins:
    """Each store's part of `secretStores`."""

    context: Context
    cluster: bool

    def vault(self, vault: Field) -> Json:
        self._known(vault, "address", "namespace", "authentication", "role", "mount", "credential")
        store: Json = {"url": vault["address"].required(), "namespace": vault["namespace"].text().strip("/") or None}
        credential = vault["credential"]
        if vault["authentication"].choice(("token", "kubernetes")) == "token":
            return store | {"token": self._in_clear(credential["token"])}
        login: Json = {"role": vault["role"].required(), "mount": vault["mount"].required().strip("/")}
        if credential["serviceAccountName"]:
            login["serviceAccountToken"] = self.account(credential["serviceAccountName"])
        elif credential["serviceAccount"].text(_POD_TOKEN) != _POD_TOKEN:
            credential["serviceAccount"].refuse("Weir cannot see this file of KEDA's pod; give serviceAccountName")
        return store | {"kubernetes": login}

    def azure(self, vault: Field) -> Json:
        self._known(vault, "vaultUri", "credentials", "podIdentity", "cloud")
        store, identity, given = {"url": vault["vaultUri"].required()}, vault["podIdentity"], vault["credentials"]
        if identity["provider"].choice(("none", "azure-workload"), "none") != "none":
            self._known(identity, "provider", "identityId", "identityTenantId")
            ids = _texts(identity, clientId="identityId", tenantId="identityTenantId")
            return store | {name: {"value": text} for name, text in ids.items()}
        cloud = vault["cloud"]
        if cloud["type"].text().lower() == "private":
            authority: str | None = cloud["activeDirectoryEndpoint"].required()
        else:
            authority = (cloud_named(cloud["type"].text()) or cloud["type"].refuse(CLOUD_NAMES)).authority
        login: Json = {name: {"value": given[name].required()} for name in ("tenantId", "clientId")}
        return store | login | {"clientSecret": self._secret(given["clientSecret"]), "authorityUrl": authority}

    def gcp(self, manager: Field) -> Json:
        self._known(manager, "credentials", "podIdentity")
        if manager["podIdentity"]["provider"].choice(("none", "gcp"), "none") == "gcp":
            return {}
        return {"serviceAccountKey": self._secret(manager["credentials"]["clientSecret"])}

    def aws(self, manager: Field) -> Json:
        self._known(manager, "region", "credentials", "podIdentity")
        store, identity, given = (
            {"region": manager["region"].required()},
            manager["podIdentity"],
            manager["credentials"],
        )
        if identity["provider"].choice(("none", "aws"), "none") == "aws":
            if identity["identityOwner"].text() == "workload":
                identity["identityOwner"].refuse("the role is the workload's own; name it with roleArn")
            return store | _texts(identity, roleArn="roleArn", externalId="externalID")
        keys = {"accessKeyId": given["accessKey"], "secretAccessKey": given["accessSecretKey"]}
        keys |= {"sessionToken": given["accessToken"]} if given["accessToken"] else {}
        return store | {name: self._secret(field) for name, field in keys.items()}

    def account(self, name: Field) -> Json:
        message = f"the ServiceAccount needs the annotation weir.dev/token-audiences: {API_SERVER}"
        self.context.report.note(name, f"{message}, and Weir the chart value serviceAccountTokens")
        return {"name": name.required()}

    def _known(self, field: Field, *keys: str) -> None:
        self.context.report.others(field, (*keys, "secrets"))

    def _secret(self, field: Field) -> Json:
        ref = field["valueFrom"]["secretKeyRef"]
        given = self.context.held(ref, "Secret", ref["name"].required(), ref["key"].required(), cluster=self.cluster)
        if given.reference is None:
            raise RefusedError(ref, given.fault)
        return given.reference

    def _in_clear(self, token: Field) -> Json:
        text = token.text() or token.refuse("is missing; Weir cannot see the VAULT_TOKEN of KEDA's pod")
        if self.context.options.live:
            return self.context.keep(text)
        name = f"{token.item.name[:180].rstrip('.-')}-vault"
        self.context.report.lose(token, f"it is in clear text here; put it in a new Secret {name}, under the key token")
        place = {"namespace": self.context.options.keda_namespace} if self.cluster else {}
        return {"secretKeyRef": {"name": name, "key": "token", **place}}


_STORES: dict[str, tuple[str, str, Callable[[_Logins, Field], Json], Callable[[Field], Json]]] = {
    "hashiCorpVault": ("vault", "vaultRef", _Logins.vault, _vault_ref),
    "azureKeyVault": ("azure", "azureSecretRef", _Logins.azure, partial(_texts, name="name", version="version")),
    "gcpSecretManager": ("gcp", "gcpSecretRef", _Logins.gcp, partial(_texts, name="id", version="version")),
    "awsSecretManager": (
        "aws",
        "awsSecretRef",
        _Logins.aws,
        partial(_texts, name="name", versionId="versionId", versionStage="versionStage", key="secretKey"),
    ),
}
"""By KEDA's field, in its order: Weir's store and reference, and what makes each."""
