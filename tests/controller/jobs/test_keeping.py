"""The real JobRunner against a model of the API server, for the faults that the real one cannot be made to show."""

import copy
import random

import pytest

from controller.jobs.conditions import event_for
from controller.jobs.objects import Job, JobScaler
from controller.jobs.runner import JobRunner
from controller.runtime.signals import SignalState
from controller.runtime.status import StatusWriter
from weir_core.duration import format_time
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import ApiError, Kube
from weir_core.summary import Summary

POD = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "worker"}]}
SIGNAL = {"name": "q", "pods": {"selector": {}}, "target": {"averageValue": 1}}
TIMEOUT = TransientError("APIError", "the API server gave no answer in time")


class CrashError(Exception):
    pass


class World:
    """The API server, the clock and the event sink. Every Job that lands is checked against the maximum."""

    def __init__(self, **spec):
        self.now, self.jobs, self.late, self.made, self.events = 1_000_000.0, {}, [], 0, []
        spec = {"maxReplicas": 5, "signals": [SIGNAL], "jobTemplate": {"spec": {"template": {"spec": POD}}}} | spec
        metadata = {"name": "app", "namespace": "shop", "uid": "u", "generation": 1, "resourceVersion": "1"}
        self.scaler = {"metadata": metadata | {"creationTimestamp": format_time(self.now)}, "spec": spec}
        self.fault = lambda verb: None
        """Gives None, "refuse", "lost", "crash", or the seconds after which a write that timed out lands."""
        self.hidden = spec.get("workInFlight") == "Hidden"
        self.runner = self.leader()
        self.wait(1)

    def time(self):
        return self.now

    monotonic = time

    def emit(self, _, reason, message, warning=False):
        self.events.append(reason)

    def rescaled(self, _, change):
        self.events.append("Rescaled")

    def leader(self):
        status = StatusWriter(self, kinds.JOB_SCALER, JobScaler.read, self, event_for)
        return JobRunner(self, status, Job.read, self.now, self)

    def view(self):
        return JobScaler.read(self.scaler), {name: Job.read(job) for name, job in self.jobs.items()}

    def look(self, wish, *, sampled=None, runner=None, view=None, reason="", fresh=True, hidden_wish=0):
        """One pass. Returns how many Jobs landed in it."""
        scaler, jobs = view or self.view()
        summary = Summary(self.scaler["metadata"]["generation"], wish=wish, reason=reason, sampled=sampled or self.now)
        summary = summary._replace(hidden_wish=wish if self.hidden else hidden_wish)
        before = self.made
        with pytest.raises((StopIteration, TransientError, CrashError)):
            (runner or self.runner).run(scaler, SignalState(summary, fresh), jobs).send(None)
        return self.made - before

    def wait(self, seconds):
        self.now += seconds
        due, self.late = [w for w in self.late if w[0] <= self.now], [w for w in self.late if w[0] > self.now]
        for _, job in due:
            self._land(job)

    def edit(self, paused=None, **spec):
        metadata = self._next_version() | {"annotations": {"weir.dev/paused": paused} if paused else {}}
        metadata["generation"] += bool(spec)
        self.scaler = self.scaler | {"metadata": metadata, "spec": self.scaler["spec"] | spec}

    def unfinished(self):
        return [name for name, job in self.jobs.items() if "conditions" not in job.get("status", {})]

    def run(self, *names):
        for name in names or self.unfinished():
            self.jobs[name]["status"] = {"ready": 1}

    def end(self, *names, how="Complete"):
        for name in names or self.unfinished():
            condition = {"type": how, "status": "True", "lastTransitionTime": format_time(self.now)}
            self.jobs[name]["status"] = {"conditions": [condition]}

    def reason(self, kind):
        return next(each["reason"] for each in self.scaler["status"]["conditions"] if each["type"] == kind)

    pages, list = Kube.pages, Kube.list

    async def get(self, path, params, timeout=None):
        assert "resourceVersion" not in params
        if "readings" in path:
            raise TIMEOUT
        page = {"items": [job.copy() for job in self.jobs.values()], "metadata": {}}
        self.fault("list")
        return page

    async def patch(self, path, patch):
        if patch[0]["value"] != self.scaler["metadata"]["resourceVersion"]:
            raise ApiError(409, "the object has been modified")
        written = self.scaler = self.scaler | {"metadata": self._next_version(), "status": patch[1]["value"]}
        if self.fault("patch") is not None:
            raise TIMEOUT
        return written

    async def create(self, path, job, strict):
        fault = self.fault("create")
        if fault is None:
            return self._land(job)
        if fault == "refuse":
            raise ApiError(403, f'jobs.batch "{job["metadata"]["name"]}" is forbidden: exceeded quota')
        if fault != "lost":
            self.late.append((self.now + (30 if fault == "crash" else fault), job))
            self.wait(0)
        raise CrashError if fault == "crash" else TIMEOUT

    async def delete(self, path, uid):
        self.jobs.pop(uid, None)

    def _next_version(self):
        return self.scaler["metadata"] | {"resourceVersion": str(int(self.scaler["metadata"]["resourceVersion"]) + 1)}

    def _land(self, job):
        name = job["metadata"]["name"]
        self.jobs[name] = job | {
            "metadata": job["metadata"] | {"uid": name, "creationTimestamp": format_time(self.now)}
        }
        self.made += 1
        assert len(self.unfinished()) <= self.scaler["spec"]["maxReplicas"]
        return self.jobs[name]


def on_create(fault):
    return lambda verb: fault if verb == "create" else None


@pytest.mark.parametrize("seed", range(8))
def test_no_mix_of_faults_overshoots_the_maximum(seed):
    dice = random.Random(seed)
    world = World(maxReplicas=dice.randint(1, 6), workInFlight=dice.choice(["Counted", "Hidden"]), settleTime="0s")
    leaders, views, nested = [world.leader(), world.leader()], [world.view()], []

    def look():
        stale = (dice.choice([views[-1], world.view()])[0], dice.choice(views)[1])
        world.look(dice.choice([3, 50]), runner=dice.choice(leaders), view=dice.choice([None, stale]))

    def fault(verb):
        if dice.random() < 0.15 and not nested:  # a rival gets in between two calls
            nested.append(verb)
            look()
            nested.clear()
        return dice.choice(["refuse", "lost", "crash", 0, 5, 59]) if dice.random() < 0.15 else None

    world.fault = fault
    for _ in range(120):
        look()
        views = [*views[-8:], world.view()]
        world.wait(dice.choice([0, 1, 2, 20]))
        for name in world.unfinished():
            dice.choice([world.run, world.run, world.end, world.jobs.pop, str, str, str, str])(name)
        if dice.random() < 0.1:
            leaders[dice.randrange(2)] = world.leader()

    assert world.made > world.scaler["spec"]["maxReplicas"] * 2


def test_a_stale_cache_of_jobs_starts_none_too_many():
    world = World()
    _, none = world.view()
    assert world.look(50) == 5
    successor = world.leader()
    world.wait(2)

    assert world.look(50, runner=successor, view=(world.view()[0], none)) == 0


@pytest.mark.parametrize("change", [{"paused": "true"}, {"maxReplicas": 1}])
def test_nothing_is_started_from_a_stale_view_of_the_job_scaler(change):
    world = World()
    scaler, jobs = world.view()
    world.edit(**change)
    signals = SignalState(Summary(1, wish=50, sampled=world.now))

    with pytest.raises(ApiError, match="modified"):
        world.runner.run(scaler, signals, jobs).send(None)
    assert not world.jobs


def test_of_two_leaders_that_listed_the_same_jobs_only_one_starts_any():
    world = World()
    rival = world.leader()

    def get_in_first(verb):
        world.fault = lambda _: None
        assert world.look(50, runner=rival) == 5

    world.fault = get_in_first
    assert world.look(50) == 5


@pytest.mark.parametrize("restart", [False, True])
def test_a_create_that_times_out_keeps_its_place_until_it_lands(restart):
    world = World()
    world.fault = on_create(50)
    world.look(50)
    world.fault = lambda _: None
    runner = world.leader() if restart else world.runner
    world.wait(3)
    assert world.look(50, runner=runner) == 4
    world.wait(3)
    assert (world.look(50, runner=runner), world.reason("ScalingLimited")) == (0, "Unconfirmed")

    world.wait(50)
    assert (world.look(50, runner=runner), len(world.jobs), world.reason("ScalingLimited")) == (0, 5, "MaxReplicas")
    assert "unconfirmed" not in world.scaler["status"]


def test_the_places_of_a_leader_that_died_in_a_burst_are_freed_in_the_end():
    world = World()
    world.fault = on_create("crash")
    world.look(50)
    world.fault, successor = lambda _: None, world.leader()

    assert world.look(50, runner=successor) == 0
    world.wait(91)
    assert (len(world.jobs), world.look(50, runner=successor)) == (1, 4)


@pytest.mark.parametrize(("in_flight", "more"), [("Counted", 0), ("Hidden", 2)])
def test_running_jobs_meet_the_wish_only_if_their_work_is_counted(in_flight, more):
    world = World(workInFlight=in_flight)
    assert world.look(2) == 2
    world.wait(30)
    assert world.look(2) == 0

    world.run()
    assert world.look(2) == 0
    world.wait(6)
    assert world.look(2) == more


def test_running_jobs_meet_only_the_part_of_the_wish_that_counts_them():
    world = World()
    assert world.look(3) == 3
    world.run()
    assert world.look(3) == 0
    world.wait(6)
    assert [world.look(3, hidden_wish=1), world.look(3, hidden_wish=1)] == [1, 0]


@pytest.mark.parametrize("in_flight", ["Counted", "Hidden"])
@pytest.mark.parametrize("fate", ["finished", "deleted", "deleted under another leader"])
def test_a_sample_is_not_met_twice(in_flight, fate):
    world = World(workInFlight=in_flight)
    sampled = world.now
    assert world.look(3) == 3
    world.wait(2)
    world.end()
    if fate != "finished":
        world.runner.history.lost(world.jobs, world.now)
        world.jobs.clear()
    runner = world.leader() if "leader" in fate else world.runner

    for pause in (0, 10, 1000):
        world.wait(pause)
        assert world.look(3, sampled=sampled, runner=runner) == 0
    assert world.look(3, runner=runner) == 3


@pytest.mark.parametrize("signals", [{"reason": "Warming"}, {"reason": "Stale"}, {"fresh": False}])
def test_not_even_the_minimum_is_started_on_an_unknown_signal(signals):
    world = World(minReplicas=2)
    assert world.look(4, **signals) == 0
    assert world.look(0) == 2


def test_a_burst_is_limited_for_each_second():
    world, started = World(maxReplicas=100, maxBurst=10), []
    for pause in (0, 0.5, 0.5, 1, 1):
        world.wait(pause)
        started.append(world.look(25))
    assert started == [10, 0, 10, 5, 0]


def test_refusals_are_tried_ever_more_rarely_and_a_new_spec_at_once():
    world, tries = World(), []
    world.fault = lambda verb: (tries.append(world.now) or "refuse") if verb == "create" else None
    for _ in range(120):
        world.look(5)
        world.wait(1)
    assert 5 <= len(tries) <= 9
    assert (world.reason("Ready"), world.events) == ("JobRefused", ["JobRefused"])

    world.fault = lambda _: None
    world.edit(maxReplicas=6)
    world.look(5)
    world.wait(1)
    world.look(5)
    assert (len(world.jobs), world.reason("Ready")) == (5, "Watching")


@pytest.mark.parametrize("cure", ["completes", "lives on"])
def test_jobs_that_fail_at_once_are_tried_one_at_a_time(cure):
    world = World(settleTime="0s")
    for _ in range(100):
        world.look(5)
        world.end(how="Failed")
        world.wait(1)
    assert (world.made, world.reason("ScalingLimited")) == (5 + 3, "JobsFailing")

    world.wait(300)
    assert world.look(5) == 1
    world.end() if cure == "completes" else world.run()
    for pause in (1, 60):
        world.wait(pause)
        world.look(5)
    assert len(world.unfinished()) == 5


def test_the_newest_jobs_are_kept_as_history():
    world = World(successfulJobsHistoryLimit=2, failedJobsHistoryLimit=0)
    world.look(5)
    names = list(world.jobs)
    for name, how in zip(names, ("Complete", "Failed", "Complete", "Complete"), strict=False):
        world.wait(1)
        world.end(name, how=how)
    world.look(0)
    assert list(world.jobs) == names[2:]


@pytest.mark.parametrize(("rollout", "left"), [("Gradual", 2), ("Immediate", 0)])
def test_only_an_immediate_rollout_of_a_new_template_deletes_jobs(rollout, left):
    world = World(rollout=rollout)
    world.look(2)
    world.edit(maxReplicas=9)
    world.look(0)
    template = copy.deepcopy(world.scaler["spec"]["jobTemplate"])
    template["spec"]["backoffLimit"] = 1
    world.edit(jobTemplate=template)
    world.look(None, reason="Unreachable")
    assert len(world.jobs) == 2

    world.look(0)
    assert len(world.jobs) == left


def test_a_job_that_is_being_deleted_keeps_its_place():
    world = World(maxReplicas=1)
    world.look(1)
    (job,) = world.jobs.values()
    job["metadata"]["deletionTimestamp"] = format_time(world.now)
    for _ in range(2):
        world.wait(30)
        assert world.look(1) == 0
