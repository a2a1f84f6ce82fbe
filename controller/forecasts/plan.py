"""The objects that run `weir forecast` for one signal. Of the user's text, only names and the schedule go into them."""

import hashlib
import json
from typing import NamedTuple

from controller.runtime.objects import LABELS, owner_reference
from controller.settings import ControllerSettings
from weir_core import forecasts
from weir_core.kube import kinds
from weir_core.kube.kinds import Document, Key, Kind
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.signal import Signal
from weir_core.resources.stored import Stored

JOB_LABEL = "weir.dev/forecast-job"
QUESTION = "weir.dev/forecast-of"
"""The annotation of a ConfigMap that tells what its forecast was made for."""

_LABELS = LABELS | {JOB_LABEL: "true"}
_RBAC = "rbac.authorization.k8s.io"
_NAME_START = 32
"""What is left for the two names, of the 52 characters that a CronJob's may have."""


class JobObjects(NamedTuple):
    """In the order of their making: each may only exist while those before it are ours."""

    config_map: Document
    account: Document
    role: Document
    binding: Document
    cron_job: Document


KINDS = (kinds.CONFIG_MAP, kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING, kinds.CRON_JOB)
"""Those of JobObjects, in its order."""


def signals_with_job(spec: AutoscalerSpec) -> list[Signal]:
    return [signal for signal in spec.signals if signal.forecast and not signal.forecast.own_job]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def job_objects(autoscaler: Stored[AutoscalerSpec], signal: Signal, settings: ControllerSettings) -> JobObjects:
    namespace, name = autoscaler.key
    unique = digest(namespace, name, signal.name)
    key = Key(namespace, f"{name}-{signal.name}"[:_NAME_START].rstrip(".-") + f"-forecast-{unique[:10]}")
    output, owners = forecasts.config_map_key(autoscaler.key, signal.name), [owner_reference(autoscaler)]

    def owned(kind: Kind, **body: object) -> Document:
        return kind.document(key, labels=_LABELS, ownerReferences=owners) | body

    question = {QUESTION: _question(autoscaler.spec, signal)}
    rules = [
        _rule("weir.dev", kinds.AUTOSCALER.plural, name, "get"),
        _rule("metrics.weir.dev", f"{kinds.READING.plural}/history", name, "get"),
        _rule("", kinds.CONFIG_MAP.plural, output.name, "get", "patch", "update"),
    ]
    command = ["weir", "forecast", "--namespace", namespace, "--autoscaler", name, "--signal", signal.name]
    schedule = (signal.forecast and signal.forecast.schedule) or f"{int(unique, 16) % 60} * * * *"
    return JobObjects(
        kinds.CONFIG_MAP.document(
            output, labels=_LABELS | forecasts.LABELS, annotations=question, ownerReferences=owners
        ),
        owned(kinds.SERVICE_ACCOUNT),
        owned(kinds.ROLE, rules=rules),
        owned(
            kinds.ROLE_BINDING,
            roleRef={"apiGroup": _RBAC, "kind": kinds.ROLE.name, "name": key.name},
            subjects=[{"kind": kinds.SERVICE_ACCOUNT.name, "name": key.name, "namespace": namespace}],
        ),
        owned(kinds.CRON_JOB, spec=_cron_job(schedule, _pod(key.name, command, settings))),
    )


def first_run(cron_job: Document, uid: str, occasion: object) -> Document:
    """A Job as `kubectl create job --from` makes it. Its name is the same for the same occasion."""
    key, kind, template = Key.of(cron_job), kinds.CRON_JOB, cron_job["spec"]["jobTemplate"]
    owner = {"apiVersion": kind.api_version, "kind": kind.name, "name": key.name, "uid": uid}
    name = f"{key.name}-{digest(uid, occasion)[:8]}"
    document = kinds.JOB.document(Key(key.namespace, name), labels=_LABELS, ownerReferences=[owner])
    # The CronJob does not control it, or it would warn of a Job that it did not start. So it clears itself away.
    return document | {"spec": template["spec"] | {"ttlSecondsAfterFinished": 3600}}


def _question(spec: AutoscalerSpec, signal: Signal) -> str:
    parts = (signal.query, signal.connection_ref, spec.connector and spec.connector.connection_ref)
    # Without the defaults, so that a release which adds a field does not void every forecast.
    given = [part and part.model_dump(mode="json", exclude_defaults=True) for part in parts]
    return digest(given, spec.connector and spec.connector.connector_name, signal.sized)


def _rule(group: str, resource: str, name: str, *verbs: str) -> Document:
    return {"apiGroups": [group], "resources": [resource], "resourceNames": [name], "verbs": list(verbs)}


def _cron_job(schedule: str, pod: Document) -> Document:
    job = {"backoffLimit": 2, "activeDeadlineSeconds": 900, "template": {"metadata": {"labels": _LABELS}, "spec": pod}}
    return {
        "schedule": schedule,
        "timeZone": "Etc/UTC",
        "suspend": False,
        "concurrencyPolicy": "Forbid",
        "startingDeadlineSeconds": 1800,
        "successfulJobsHistoryLimit": 1,
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {"metadata": {"labels": _LABELS}, "spec": job},
    }


def _pod(account: str, command: list[str], settings: ControllerSettings) -> Document:
    """With the API server's defaults spelt out, so that what it keeps equals this and any addition shows."""
    container = {
        "name": "forecast",
        "image": settings.forecast_image,
        "imagePullPolicy": settings.forecast_image_pull_policy,
        "command": command,
        "resources": {
            "requests": {"cpu": settings.forecast_cpu, "memory": settings.forecast_memory},
            "limits": {"memory": settings.forecast_memory},
        },
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    return {
        "serviceAccountName": account,
        "serviceAccount": account,
        "automountServiceAccountToken": True,
        "enableServiceLinks": False,
        "restartPolicy": "Never",
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "imagePullSecrets": [{"name": name} for name in settings.forecast_image_pull_secrets],
        "containers": [container],
        "volumes": [{"name": "tmp", "emptyDir": {"sizeLimit": "64Mi"}}],
        "dnsPolicy": "ClusterFirst",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
    }
