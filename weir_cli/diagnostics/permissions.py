"""Whether Weir's servers and the HPA controller may do what they need to."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from weir_cli.charts import chart_directory
from weir_cli.diagnostics.findings import UPGRADE, Finding
from weir_core.documents import read_documents
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key

_AT_ONCE = 8
_SHOWN = 6
_FRONT_PROXY = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "watch"]}


def _requests(rules: Sequence[Document], namespace: str, name: str = "") -> Iterator[Mapping[str, str]]:
    for rule in rules:
        for group, path, verb in product(rule["apiGroups"], rule["resources"], rule["verbs"]):
            resource, _, subresource = path.partition("/")
            request = {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
            yield request | {"namespace": namespace, "name": name}


async def check_server(
    kube: Kube,
    server: str,
    account: Key,
    namespaces: Sequence[str],
    *,
    forecast_jobs: bool,
    jobs: bool = False,
    cutoff: bool = False,
    keda: bool = False,
    with_rules: bool = False,
) -> Finding:
    path = chart_directory() / "files" / "permissions.yaml"
    rules = read_documents(path.read_bytes(), path.name)[0].value[server]
    requests = [*_requests(rules["cluster"], ""), *_requests(rules["home"], account.namespace)]
    for namespace in namespaces or [""]:
        requests += _requests(rules["workloads"] + (rules["forecastJobs"] if forecast_jobs else []), namespace)
        requests += _requests(rules["jobs"] if jobs else [], namespace)
        requests += _requests(rules["cutoff"] if cutoff else [], namespace)
        requests += _requests(rules["kedaWorkloads"] + (rules["kedaJobs"] if jobs else []) if keda else [], namespace)
        requests += _requests(rules["rulesWorkloads"] if with_rules else [], namespace)
    requests += _requests(rules["rulesCluster"] if with_rules else [], "")
    if keda:
        requests += [*_requests(rules["kedaCluster"], ""), *_requests(rules["kedaHome"], account.namespace)]
    if server == "adapter":
        requests += _requests([_FRONT_PROXY], "kube-system", "extension-apiserver-authentication")
    return await _check(kube, f"RBAC of the {server}", account, requests)


async def check_hpa_controller(kube: Kube, groups: Sequence[str]) -> Finding:
    requests = _requests([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}], "")
    return await _check(
        kube, "RBAC of the HPA controller", Key("kube-system", "horizontal-pod-autoscaler"), [*requests]
    )


async def _check(kube: Kube, subject: str, account: Key, requests: Sequence[Mapping[str, str]]) -> Finding:
    slots, kind = asyncio.Semaphore(_AT_ONCE), kinds.ACCESS_REVIEW
    groups = ["system:serviceaccounts", f"system:serviceaccounts:{account.namespace}", "system:authenticated"]
    user = {"user": f"system:serviceaccount:{account.namespace}:{account.name}", "groups": groups}

    async def allowed(request: Mapping[str, str]) -> bool:
        review = {"apiVersion": kind.api_version, "kind": kind.name, "spec": user | {"resourceAttributes": request}}
        async with slots:
            return bool((await kube.create(kind.path(), review))["status"].get("allowed"))

    await allowed(requests[0])  # so that a caller who may not ask is refused once
    verdicts = await asyncio.gather(*map(allowed, requests))
    missing = [_describe(request) for request, verdict in zip(requests, verdicts, strict=True) if not verdict]
    if not missing:
        return Finding("ok", subject, f"ServiceAccount {account} has all that it needs")
    more = f", and {len(missing) - _SHOWN} more" if len(missing) > _SHOWN else ""
    message = f"ServiceAccount {account} cannot {', '.join(missing[:_SHOWN])}{more}"
    return Finding("failed", subject, message, f"{UPGRADE}, which restores the chart's roles and bindings")


def _describe(request: Mapping[str, str]) -> str:
    resource = ".".join(filter(None, (request["resource"], request["group"])))
    resource += f"/{request['subresource']}" if request["subresource"] else ""
    return f"{request['verb']} {resource}" + (f" in {request['namespace']}" if request["namespace"] else "")
