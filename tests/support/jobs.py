"""JobScalers in a team's namespace. The sandbox has no kubelet, so a test ends the Jobs' pods itself."""

from tests.support.waiting import consistently, eventually


def template(image="worker", annotations=None, **spec):
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}]}
    return {
        "spec": {"backoffLimit": 0, "template": {"metadata": {"annotations": annotations or {}}, "spec": pod}} | spec
    }


class Jobs:
    """The JobScaler `app`."""

    def __init__(self, team):
        self.team, self.cluster, self.namespace = team, team.cluster, team.namespace

    def scale(self, *signals, **spec):
        spec = {"maxReplicas": 5, "settleTime": "1s", "jobTemplate": template(), "signals": list(signals)} | spec
        return self.team.apply("JobScaler", "app", spec)

    def all(self):
        return self.cluster.items("Job", self.namespace)

    def unfinished(self):
        def ended(job):
            return any(each["type"] in ("Complete", "Failed") for each in job["status"].get("conditions", ()))

        return [job for job in self.all() if not ended(job)]

    def reaches(self, count):
        eventually(lambda: len(self.unfinished()) == count)

    def stays_at(self, count, seconds=3):
        consistently(lambda: len(self.unfinished()) == count, seconds)

    def running_pods(self):
        return [
            pod["metadata"]["name"] for pod in self.cluster.items("Pod", self.namespace, fields="status.phase=Running")
        ]

    def end(self, pod, phase="Succeeded"):
        status = {"phase": phase, "conditions": [{"type": "Ready", "status": "False"}]}
        self.team.patch("Pod", {"status": status}, pod, "status")

    def created(self):
        """How many Jobs the controller has tried to make, by the audit log."""
        writes = self.cluster.writes("controller", self.namespace)
        return sum((each["verb"], each["objectRef"]["resource"]) == ("create", "jobs") for each in writes)

    def shows(self, kind, reason):
        def condition():
            found = self.cluster.condition("JobScaler", "app", self.namespace, kind)
            assert found.get("reason") == reason
            return found

        return eventually(condition)

    def pause(self, value):
        self.team.patch("JobScaler", {"metadata": {"annotations": {"weir.dev/paused": value}}})
