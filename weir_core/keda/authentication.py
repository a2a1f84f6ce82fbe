"""The parameters that a TriggerAuthentication or a ClusterTriggerAuthentication gives a trigger."""

from dataclasses import replace

from weir_core.keda.environment import Context, Environment
from weir_core.keda.fields import Field
from weir_core.sources.keda.settings import Given

KINDS = ("TriggerAuthentication", "ClusterTriggerAuthentication")
_STORES = {
    "hashiCorpVault": "HashiCorp Vault",
    "azureKeyVault": "Azure Key Vault",
    "gcpSecretManager": "GCP Secret Manager",
    "awsSecretManager": "AWS Secrets Manager",
}
_HOLDERS = {"configMapTargetRef": "ConfigMap", "secretTargetRef": "Secret"}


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
    for key, store in _STORES.items():
        for entry in spec[key]["secrets"].each():
            parameters[entry["parameter"].required()] = Given(entry, origin=f"in {store}, which Weir does not read")
    for entry in spec["boundServiceAccountToken"].each():
        parameters[entry["parameter"].required()] = Given(entry, origin="a ServiceAccount's token, which KEDA asks for")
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
