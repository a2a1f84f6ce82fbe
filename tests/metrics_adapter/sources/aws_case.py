import json
import sys
import time
import urllib.request
from functools import cache
from uuid import uuid4

from tests.metrics_adapter.sources.cases import CANARY, Case, secret
from tests.metrics_adapter.sources.servers import Service, listening

REGION = "eu-west-1"


def policy(*actions, **more):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, **more}]})


@cache
def _client(service, url, key, secret_key):
    from botocore.config import Config
    from botocore.session import Session

    config = Config(proxies={}, defaults_mode="standard", retries={"total_max_attempts": 1})
    login = {"aws_access_key_id": key, "aws_secret_access_key": secret_key}
    return Session().create_client(service, REGION, endpoint_url=url, config=config, **login)


class Moto(Service):
    """It checks signatures and IAM policies. `keys` has those of the users admin, reader and nobody."""

    def start(self):
        port = self.ports["main"]
        self.url = f"http://127.0.0.1:{port}"
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
        self.spawn("main", command, listening(port), {"AWS_EC2_METADATA_DISABLED": "true"})
        iam, self.keys = _client("iam", self.url, "setup", "setup"), {}
        reading = ("sqs:GetQueue*", "kinesis:DescribeStreamSummary", "monitoring:GetMetricData", "cloudwatch:Get*")
        for user, actions in {"admin": ("*",), "reader": reading, "nobody": ("sts:AssumeRole",)}.items():
            iam.create_user(UserName=user)
            iam.put_user_policy(UserName=user, PolicyName="rights", PolicyDocument=policy(*actions, Resource="*"))
            made = iam.create_access_key(UserName=user)["AccessKey"]
            self.keys[user] = {"id": made["AccessKeyId"], "key": made["SecretAccessKey"]}
        trust = policy(
            "sts:AssumeRole",
            Principal={"AWS": iam.get_user(UserName="nobody")["User"]["Arn"]},
            Condition={"StringEquals": {"sts:ExternalId": "shop"}},
        )
        self.role = iam.create_role(RoleName="weir", AssumeRolePolicyDocument=trust)["Role"]["Arn"]
        iam.put_role_policy(RoleName="weir", PolicyName="rights", PolicyDocument=policy(*reading, Resource="*"))
        check_from_now = urllib.request.Request(f"{self.url}/moto-api/reset-auth", b"0", {"Content-Type": "text/plain"})
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(check_from_now, timeout=30).close()

    def client(self, service):
        return _client(service, self.url, *self.keys["admin"].values())


class _Aws(Case):
    source, service = "aws", Moto
    keeps_connections = False

    @property
    def secrets(self):
        return self.server.keys["reader"]

    def connection(self, host, port):
        login = {"accessKeyId": secret("id"), "secretAccessKey": secret("key")}
        return {"region": REGION, "endpointUrl": f"http://{host}:{port}", **login}

    def wrong_secrets(self, host, port):
        return self.secrets | {"key": CANARY}


class Sqs(_Aws):
    def filled(self, count):
        sqs, name = self.server.client("sqs"), uuid4().hex
        url = sqs.create_queue(QueueName=name)["QueueUrl"]
        for _ in range(count):
            sqs.send_message(QueueUrl=url, MessageBody=CANARY)
        return {"sqs": {"queueName": name}}


class Kinesis(_Aws):
    empty_gives = "StreamNotFound"

    def filled(self, count):
        self.server.client("kinesis").create_stream(StreamName=(name := uuid4().hex), ShardCount=count)
        return {"kinesis": {"streamName": name}}

    def empty(self):
        return {"kinesis": {"streamName": "absent"}}


class CloudWatch(_Aws):
    empty_gives = "EmptyResult"

    def filled(self, *values):
        """The first value is the newest."""
        name, dimensions = uuid4().hex, [{"Name": "team", "Value": "shop"}]
        data = [
            {"MetricName": name, "Dimensions": dimensions, "Value": value, "Timestamp": time.time() - 60 - 180 * age}
            for age, value in enumerate(values, 1)
        ]
        if data:
            self.server.client("cloudwatch").put_metric_data(Namespace="Shop", MetricData=data)
        metric = {"namespace": "Shop", "name": name, "dimensions": [{"name": "team", "value": "shop"}]}
        # An answer stands for a period, and the shared suite waits for the next request.
        return {"cloudWatch": {"metric": metric, "period": "1s", "window": "10m"}}

    def empty(self):
        return self.filled()
