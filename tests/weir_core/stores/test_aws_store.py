"""AWS Secrets Manager, on moto, which checks signatures and policies."""

import json
from uuid import uuid4

import pytest

from tests.metrics_adapter.sources.aws_case import REGION, Moto, policy
from tests.metrics_adapter.sources.cases import CANARY, secret
from tests.weir_core.stores.rig import rigged

pytestmark = [pytest.mark.servers("services"), pytest.mark.xdist_group("AwsStore")]


@pytest.fixture(scope="module")
def moto():
    with Moto() as moto:
        yield moto


def store(moto, **more):
    keys = {"accessKeyId": secret("id"), "secretAccessKey": secret("key")}
    return {"aws": {"region": REGION, "url": moto.url, **keys, **more}}


async def test_a_secret_is_read_rotated_pinned_and_withdrawn(moto):
    client, name = moto.client("secretsmanager"), f"shop/{uuid4().hex}"
    first = client.create_secret(Name=name, SecretString=json.dumps({"password": f"{CANARY}-1"}))["VersionId"]
    ref = {"name": name, "key": "password"}
    async with rigged() as rig:
        rig.login(**moto.keys["reader"])
        rig.connect(store(moto), {"awsSecretRef": ref})
        await rig.fails("AWS denies access")
        rig.login(**moto.keys["admin"])
        await rig.gives(f"{CANARY}-1")
        client.put_secret_value(SecretId=name, SecretBinary=json.dumps({"password": f"{CANARY}-2"}).encode())
        await rig.gives(f"{CANARY}-2")
        for version in ({"versionId": first}, {"versionStage": "AWSPREVIOUS"}):
            rig.connect(store(moto), {"awsSecretRef": {"name": "absent"}})
            await rig.fails("no such secret")
            rig.connect(store(moto), {"awsSecretRef": ref | version})
            await rig.gives(f"{CANARY}-1")
        client.delete_secret(SecretId=name)
        await rig.fails("marked for deletion")


async def test_temporary_keys_need_their_session_token(moto):
    iam, name = moto.client("iam"), uuid4().hex
    moto.client("secretsmanager").create_secret(Name=name, SecretString=CANARY)
    trust = policy("sts:AssumeRole", Principal={"AWS": iam.get_user(UserName="admin")["User"]["Arn"]})
    role = iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    iam.put_role_policy(RoleName=name, PolicyName="all", PolicyDocument=policy("*", Resource="*"))
    keys = moto.client("sts").assume_role(RoleArn=role, RoleSessionName="test")["Credentials"]
    async with rigged() as rig:
        rig.login(id=keys["AccessKeyId"], key=keys["SecretAccessKey"], token=keys["SessionToken"])
        rig.connect(store(moto), {"awsSecretRef": {"name": name}})
        await rig.fails("AWS refuses the keys")
        rig.connect(store(moto, sessionToken=secret("token")), {"awsSecretRef": {"name": name}})
        await rig.gives(CANARY)
