"""KEDA's objects in few words, and waiting on their status."""

from tests.support.team import HPA, behavior
from tests.support.waiting import eventually

SO = "ScaledObject"
QUICK = {"horizontalPodAutoscalerConfig": {"behavior": behavior()}}


def keda(kind, spec, name="app", **metadata):
    return {"apiVersion": "keda.sh/v1alpha1", "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def scaled(*triggers, meta=None, **spec):
    usual = {"scaleTargetRef": {"name": "app"}, "pollingInterval": 1, "advanced": QUICK, "triggers": list(triggers)}
    return keda(SO, usual | spec, **meta or {})


def trigger(kind, auth=None, **metadata):
    return {"type": kind, "metadata": metadata} | ({"authenticationRef": {"name": "app", "kind": auth}} if auth else {})


def prometheus(url, value, auth=None, **metadata):
    """It asks for `value` replicas."""
    return trigger("prometheus", auth, serverAddress=url, query=f"vector({value})", threshold="1", **metadata)


def authentication(*parameters, kind="TriggerAuthentication", secret="login", name="app", **spec):
    held = [{"parameter": each, "name": secret, "key": each} for each in parameters]
    return keda(kind, {"secretTargetRef": held, **spec}, name)


def scaled_job(*triggers, **spec):
    job = {"backoffLimit": 0, "template": {"spec": {"containers": [{"name": "main", "image": "sandbox"}]}}}
    return keda("ScaledJob", {"jobTargetRef": job, "pollingInterval": 1, "triggers": list(triggers)} | spec)


def own_hpa(team, owner, metric, name="keda-hpa-app", target="app"):
    """An HPA that KEDA has made for `owner`."""
    team.hand_written_hpa(metric, name, target)
    named = {key: owner["metadata"][key] for key in ("name", "uid")}
    identity = {"apiVersion": owner["apiVersion"], "kind": SO, **named}
    return team.patch(HPA, {"metadata": {"ownerReferences": [identity | {"controller": True}]}}, name)


def shows(team, condition, status, text="", kind=SO, name="app"):
    """Wait for a condition whose reason or message has `text`."""

    def found():
        each = team.cluster.condition(kind, name, team.namespace, condition)
        assert each.get("status") == status, each
        assert text in f"{each['reason']} {each['message']}"
        return each

    return eventually(found)


def annotate(team, kind=SO, **annotations):
    changes = {f"autoscaling.keda.sh/{key.replace('_', '-')}": value for key, value in annotations.items()}
    team.patch(kind, {"metadata": {"annotations": changes}})
