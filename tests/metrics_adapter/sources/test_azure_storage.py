"""What is special to Azure Storage, on Azurite."""

import base64
import json
import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web

from metrics_adapter.sources.azure_storage import driver
from tests.metrics_adapter.sources.azure_storage_case import ACCOUNT, KEY, Azurite, BlobsByKey
from tests.metrics_adapter.sources.cases import CANARY, endpoint, group, secret
from tests.metrics_adapter.sources.harness import Server, answer
from tests.metrics_adapter.sources.imported import import_trigger
from weir_core.errors import WaitingError
from weir_core.net import tls

pytestmark = [pytest.mark.servers("services"), group(Azurite)]

NAMES = ["a.csv", "b.json", "in/c.csv", "in/d é+%.txt", "in/old/e.csv", "inbox|f"]


@pytest.fixture
def azurite(running):
    return running(Azurite)


@pytest.fixture(scope="module")
def container(running):
    return running(Azurite).new_container(NAMES)


def account(azurite, **login):
    urls = {"queueUrl": azurite.url("queue"), "blobUrl": azurite.url("blob")}
    return {"accountName": ACCOUNT, "tls": azurite.tls, **urls, **login}


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ({}, 3),
        ({"recursive": True}, 6),
        ({"prefix": "in/"}, 2),
        ({"prefix": "in/d é+%"}, 1),
        ({"prefix": "in/", "recursive": True}, 3),
        ({"delimiter": "|"}, 5),
        ({"glob": "*.csv"}, 1),
        ({"glob": "*.{csv,json}", "recursive": True}, 4),
        ({"glob": "in/? é+%.tx[s-u]", "recursive": True}, 1),
        ({"recursive": True, "limit": 6}, 6),
        ({"recursive": True, "limit": 3, "glob": "*f"}, "TooManyBlobs"),
        ({"container": "absent"}, "ContainerNotFound"),
    ],
)
async def test_blobs_over_several_pages(azurite, container, reader, monkeypatch, query, wanted):
    monkeypatch.setattr(driver, "PAGE_SIZE", 2)
    assert await reader.outcome(BlobsByKey(azurite).endpoint(), {"blobs": {"container": container} | query}) == wanted


@pytest.mark.parametrize(("limit", "at_least"), [(5, True), (6, False)])
async def test_more_blobs_than_the_limit_are_at_least_that_many(azurite, container, reader, limit, at_least):
    query = {"blobs": {"container": container, "recursive": True, "limit": limit}}
    sample = await reader.read(BlobsByKey(azurite).endpoint(), query)
    assert (sample.value, sample.at_least) == (limit, at_least)


async def test_the_folders_of_a_data_lake_do_not_count(reader):
    """Azurite has no hierarchical namespace."""
    entries = {"in": "directory", "in/empty": "directory", "in/a.csv": "file"}
    blob = "<Blob><Name>{}</Name><Properties><ResourceType>{}</ResourceType></Properties></Blob>"
    blobs = "".join(blob.format(*entry) for entry in entries.items())
    text = f'<EnumerationResults ContainerName="jobs"><Blobs>{blobs}</Blobs><NextMarker/></EnumerationResults>'
    await (server := Server(answer(text=text, content_type="application/xml"))).start("127.0.0.1")
    system = {"accountName": ACCOUNT, "sasToken": secret("sas"), "blobUrl": server.url}
    where = endpoint("azureStorage", system, {"sas": f"sig={CANARY}"})
    found = await reader.outcome(where, {"blobs": {"container": "jobs", "recursive": True}})
    await server.close()
    assert found == 1


async def test_visible_only_is_exact_below_32(azurite, reader):
    queue, where, found = azurite.new_queue(34), BlobsByKey(azurite).endpoint(), []
    for _ in range(2):
        assert len(list(queue.receive_messages(max_messages=2, visibility_timeout=900))) == 2
        found.append(await reader.read(where, {"queue": {"name": queue.queue_name, "visibleOnly": True}}))
    assert [(each.value, each.unfinished) for each in found] == [(34, 34), (30, 34)]
    assert await reader.outcome(where, {"queue": {"name": queue.queue_name}}) == 34
    assert await reader.outcome(where, {"queue": {"name": "absent"}}) == "QueueNotFound"


async def test_a_sas_reads_what_it_permits(azurite, container, reader):
    from azure.storage.blob import generate_container_sas

    found, expiry = [], datetime.now(UTC) + timedelta(hours=1)
    for permission in ("l", "r"):
        token = generate_container_sas(ACCOUNT, container, KEY, permission=permission, expiry=expiry)
        where = endpoint("azureStorage", account(azurite, sasToken=secret("sas")), {"sas": f"?{token}\n"})
        found.append(await reader.outcome(where, {"blobs": {"container": container}}))
    assert found == [3, "AccessDenied"]


async def test_tls_is_verified_and_a_bad_secret_is_named(azurite, reader):
    query, system = {"queue": {"name": "jobs"}}, account(azurite, accountKey=secret("key"))
    assert await reader.outcome(endpoint("azureStorage", system | {"tls": {}}, {"key": KEY}), query) == "TLSFailed"
    for broken in (system, {"connectionString": secret("key")}):
        assert await reader.outcome(endpoint("azureStorage", broken, {"key": CANARY}), query) == "InvalidConnection"


async def test_only_a_cluster_connection_gets_the_workload_identity(azurite, reader, monkeypatch, tmp_path):
    """Azurite checks the token's claims. The issuer is a stand-in."""
    now, forms = int(time.time()), []
    claims = {"iss": "https://sts.windows.net/t/", "aud": "https://storage.azure.com", "exp": now + 3600}
    parts = ({"alg": "HS256"}, claims | {"iat": now - 60, "nbf": now - 60}, CANARY)
    token = ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)

    async def issue(request):
        forms.append(dict(await request.post()))
        return web.json_response({"access_token": token, "expires_in": 3600, "token_type": "Bearer"})

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(azurite.certificate.cert, azurite.certificate.key)
    await (issuer := web.ServerRunner(web.Server(issue))).setup()
    await web.TCPSite(issuer, "127.0.0.1", 0, ssl_context=context).start()
    (tmp_path / "token").write_text("of-the-pod")
    monkeypatch.setenv("AZURE_FEDERATED_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("AZURE_AUTHORITY_HOST", f"https://127.0.0.1:{issuer.addresses[0][1]}")
    monkeypatch.setattr(tls, "_system_context", lambda: ssl.create_default_context(cafile=azurite.authority.cert))
    system = account(azurite, workloadIdentity={"clientId": "weir", "tenantId": "t"})
    query = {"queue": {"name": azurite.new_queue(2).queue_name}}
    try:
        with pytest.raises(WaitingError, match="only a ClusterConnection"):
            reader.watch(endpoint("azureStorage", system), query)
        assert await reader.outcome(endpoint("azureStorage", system, shared=True), query) == 2
    finally:
        await issuer.cleanup()
    assert [(form["client_id"], form["client_assertion"]) for form in forms] == [("weir", "of-the-pod")]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"text": f"<{CANARY}/>", "content_type": "application/xml"}, "BadResponse"),
        ({"text": CANARY}, "BadResponse"),
        ({"status": 307, "headers": {"Location": "/elsewhere"}}, "Redirected"),
    ],
)
async def test_another_servers_answer_is_never_zero(reader, reply, reason):
    await (server := Server(answer(**reply))).start("127.0.0.1")
    system = {"accountName": ACCOUNT, "sasToken": secret("sas"), "queueUrl": server.url, "blobUrl": server.url}
    where = endpoint("azureStorage", system, {"sas": f"sig={CANARY}"})
    queries = [{"queue": {"name": "jobs", "visibleOnly": True}}, {"blobs": {"container": "jobs"}}]
    found = {await reader.outcome(where, query) for query in queries}
    await server.close()
    assert (found, len(server.requests)) == ({reason}, 2)


async def test_imported_triggers_read_the_right_values(azurite, container, reader):
    text = f"AccountName={ACCOUNT};AccountKey={KEY};"
    text += f"QueueEndpoint={azurite.url('queue')};BlobEndpoint={azurite.url('blob')}"
    triggers = [
        ("azure-queue", {"queueName": azurite.new_queue(4).queue_name}),
        ("azure-blob", {"blobContainerName": container, "blobPrefix": "in"}),
        ("azure-blob", {"blobContainerName": container, "globPattern": "/*.csv"}),
    ]
    found = []
    for kind, metadata in triggers:
        imported = import_trigger(kind, metadata, ["connection"])
        assert imported.code == 0, imported.report
        where = endpoint("azureStorage", imported.system | {"tls": azurite.tls}, {"connection": text})
        found.append(await reader.outcome(where, imported.query))
    assert found == [4, 2, 3]


async def test_the_trial_passes_a_connection_that_is_only_for_blobs(azurite, container, reader):
    from azure.storage.blob import generate_container_sas

    expiry, url = datetime.now(UTC) + timedelta(hours=1), azurite.url("blob")
    sas = generate_container_sas(ACCOUNT, container, KEY, permission="l", expiry=expiry)
    by_string = {"connectionString": secret("it"), "tls": azurite.tls}
    by_key = {"accountName": ACCOUNT, "accountKey": secret("it"), "blobUrl": url, "tls": azurite.tls}
    wrong = KEY.replace("00", "11", 1)
    connections = [
        (by_string, f"BlobEndpoint={url};SharedAccessSignature={sas}", 0),
        (account(azurite, sasToken=secret("it")), sas, 0),
        (by_key | {"queueUrl": f"https://127.0.0.1:{azurite.ports['unused']}/{ACCOUNT}"}, KEY, 0),
        (account(azurite, accountKey=secret("it")), wrong, "AuthenticationFailed"),
        (account(azurite, sasToken=secret("it")), "sv=2021-02-12&ss=bq&srt=sco&sp=rl&sig=AA", "AuthenticationFailed"),
        (account(azurite, sasToken=secret("it"), tls={}), sas, "TLSFailed"),
    ]
    trial = driver.AzureStorageDriver.trial_query
    found = [await reader.outcome(endpoint("azureStorage", system, {"it": it}), trial) for system, it, _ in connections]
    assert found == [wanted for *_, wanted in connections]
