import pytest

from tests.metrics_adapter.sources.cases import endpoint, group
from tests.metrics_adapter.sources.github_runner_case import GithubByApp, GithubByToken
from tests.metrics_adapter.sources.harness import outcome, until
from tests.metrics_adapter.sources.imported import import_trigger
from tests.metrics_adapter.sources.vendor_apis import VendorApis, assert_pauses, read_imported

pytestmark = [pytest.mark.servers("services"), group(VendorApis)]


@pytest.fixture
def case(running):
    return GithubByToken(running(VendorApis))


QUEUED, RUNNING = ("queued", ["self-hosted"]), ("in_progress", ["self-hosted"])


async def test_every_page_is_read_and_a_run_counts_once(case, reader):
    repositories = {f"old{count}": [[QUEUED]] for count in range(100)} | {"last": [[QUEUED] * 150 + [RUNNING] * 2]}
    assert await reader.outcome(case.endpoint(), {"owner": case.api.put(repositories)}) == 152


async def test_running_jobs_are_in_flight_and_a_list_that_is_cut_short_is_a_lower_bound(case, reader):
    sample = await reader.read(case.endpoint(), {"owner": case.api.put({"a": [[RUNNING] * 2 + [QUEUED] * 1100]})})
    assert (sample.value, sample.in_flight, sample.at_least) == (1000, 2, True)


async def test_only_what_has_changed_counts_against_the_quota(case, reader):
    owner = case.api.put({"a": [jobs := [QUEUED]]})
    probe = reader.watch(case.endpoint(), {"owner": owner})
    await until(lambda: outcome(probe) == 1)
    jobs.append(QUEUED)
    await until(lambda: outcome(probe) == 2)
    assert [path.rpartition("/")[2] for path in case.api.charged if owner in path] == [
        "repos",
        "runs",
        "runs",
        "jobs",
        "jobs",
    ]


@pytest.mark.parametrize("owner", ["spent", "hasty"])
async def test_a_rate_limit_pauses_the_connection(case, reader, owner):
    await assert_pauses(reader, case, {"owner": owner}, case.filled(1))


async def test_a_misspelt_repository_or_an_owner_with_none_in_sight_is_not_zero(case, reader):
    assert await reader.outcome(case.endpoint(), case.filled(1) | {"repositories": ["shop", "shpo"]}) == "NotFound"
    assert await reader.outcome(case.endpoint(), {"owner": case.api.put({})}) == "NotFound"


async def test_an_imported_trigger(case, reader):
    owner = case.api.put({"a": [[QUEUED, ("queued", []), ("queued", ["gpu"])]]})
    metadata = {"owner": owner, "runnerScope": "repo", "repos": "a", "labels": "gpu", "enableEtags": "true"}
    found = import_trigger("github-runner", metadata, ["personalAccessToken"])
    assert (found.system["url"], found.signal.get("activation")) == ("https://api.github.com", None)
    assert await read_imported(reader, case, found) == 3

    strict = {"noDefaultLabels": "true", "matchUnlabeledJobsWithUnlabeledRunners": "true"}
    app = {"applicationID": "7", "installationID": "8", "githubApiURL": f"http://127.0.0.1:{case.port}"}
    found = import_trigger("github-runner", metadata | strict | app | {"targetWorkflowQueueLength": "3"}, ["appKey"])
    where = endpoint(case.source, found.system, {"appKey": GithubByApp(case.server).secrets_for("", 0)["key"]})
    assert (found.code, found.signal["activation"], await reader.outcome(where, found.query)) == (0, 2, 1)
