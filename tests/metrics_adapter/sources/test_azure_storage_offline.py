"""Azure Storage: globs, the models and the KEDA mapping."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_adapter.sources.azure_storage.trial import trial_queries
from tests.metrics_adapter.sources.cases import endpoint, secret
from tests.metrics_adapter.sources.imported import import_trigger
from tests.weir_cli.importing.test_import import login, run, scaled
from weir_core.errors import InvalidError
from weir_core.patterns import Pattern
from weir_core.sources.azure_storage import AzureBlobsQuery, AzureStorageSystem, glob_to_regex

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@seeded
@given(
    st.lists(st.sampled_from([*"ab/.*?\n", "[a-b]", "[!a]"]), max_size=5).map("".join), st.text("ab/.\n", max_size=4)
)
def test_globs_agree_with_fnmatch(glob, name):
    assert Pattern(glob_to_regex(glob)).found_in(name) == fnmatchcase(name, glob)


@seeded
@given(st.text("a:é \t\n[]{},!^-\\*()|$", max_size=10))
def test_a_glob_that_is_accepted_compiles(glob):
    try:
        regex = glob_to_regex(glob)
    except ValueError:
        return
    assert Pattern(regex).group_count == 0


@pytest.mark.parametrize(
    ("model", "data", "fault"),
    [
        (AzureBlobsQuery, {"container": "abc", "glob": "*.{a,b"}, "spec.glob: a { is not closed"),
        (AzureBlobsQuery, {"container": "abc/../x"}, "spec.container"),
        (AzureStorageSystem, {"accountKey": secret("k")}, "spec.accountName"),
        (AzureStorageSystem, {"connectionString": secret("k"), "blobUrl": "https://a"}, "spec.connectionString"),
    ],
)
def test_bad_fields_are_named(model, data, fault):
    with pytest.raises(InvalidError) as caught:
        model.parse(data)
    assert fault in caught.value.message


@pytest.mark.parametrize(
    ("metadata", "wanted"),
    [
        ({"blobPrefix": "in", "blobDelimiter": "|"}, {"prefix": "in|", "delimiter": "|"}),
        ({"blobPrefix": "in", "recursive": "true"}, {"prefix": "in", "recursive": True}),
        ({"blobPrefix": "in", "globPattern": "/in/*"}, {"prefix": "in/", "recursive": True, "glob": "in/*"}),
    ],
)
def test_kedas_prefix_is_a_folder(metadata, wanted):
    imported = import_trigger("azure-blob", {"blobContainerName": "abc"} | metadata, ["connection"])
    assert (imported.code, imported.query) == (0, {"blobs": {"container": "abc"} | wanted})


def test_a_pod_identity_takes_a_cluster_connection():
    metadata = {"queueName": "jobs", "accountName": "shop", "cloud": "AzureChinaCloud"}
    trigger = {"type": "azure-queue", "metadata": metadata, "authenticationRef": {"name": "app"}}
    _, (connection, _), _ = run(scaled(trigger), login(podIdentity={"provider": "azure-workload"}))
    system = {"accountName": "shop", "workloadIdentity": {}, "endpointSuffix": "core.chinacloudapi.cn"}
    assert (connection["kind"], connection["spec"]["azureStorage"]) == ("ClusterConnection", system)


@pytest.mark.parametrize(
    ("system", "text", "services"),
    [
        ({"connectionString": secret("it")}, "AccountName=shop;AccountKey=a", ["queue", "blobs"]),
        ({"connectionString": secret("it")}, "AccountName=shop;AccountKey=a;BlobEndpoint=https://a", ["blobs"]),
        ({"accountName": "shop", "accountKey": secret("it"), "blobUrl": "https://a"}, "a", ["blobs"]),
        ({"accountName": "shop", "accountKey": secret("it"), "queueUrl": "https://a"}, "a", ["queue"]),
    ],
)
def test_the_trial_asks_only_the_services_that_are_named(system, text, services):
    queries = trial_queries(endpoint("azureStorage", system, {"it": text}))
    assert [name for query in queries for name in query.to_json()] == services
