"""AWS keys for MSK's IAM login: given ones or the pod's own, and optionally a role assumed with them."""

import asyncio
import time
from collections.abc import Mapping
from importlib.util import find_spec

from metrics_adapter.sources.kafka.tasks import in_thread
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError, WaitingError
from weir_core.resources.connection import Aws

_KEPT_FOR = 300.0
"""botocore renews keys ten minutes before they end, and a role's last an hour."""
_RETRY_AFTER = 5.0


class AwsKeys:
    def __init__(self, endpoint: Endpoint, aws: Aws) -> None:
        """Does no I/O. Raises WaitingError."""
        self._aws = aws
        self._given: dict[str, str] = {}
        if aws.access_key_id and aws.secret_access_key:
            key, secret = endpoint.text(aws.access_key_id), endpoint.text(aws.secret_access_key)
            self._given = {"key": key.strip(), "secret": secret.strip()}
        elif not endpoint.shared:
            message = "only a ClusterConnection may use the pod's own AWS identity; set accessKeyId and secretAccessKey"
            raise WaitingError("InvalidConnection", message)
        self._static = bool(self._given) and not aws.role_arn
        if not self._static and find_spec("botocore") is None:
            raise WaitingError("MissingLibrary", "a role or the pod's identity needs botocore; install the aws extra")
        self._lock = asyncio.Lock()
        self._keys: Mapping[str, str] = {}
        self._failure = ""
        self._next_fetch = float("-inf")

    async def get(self) -> Mapping[str, str]:
        """Raises TransientError."""
        if self._static:
            return self._given
        async with self._lock:
            if time.monotonic() >= self._next_fetch:
                try:
                    self._keys = await in_thread(self._fetch)
                except Exception as error:  # botocore's texts quote replies, so only the kind is passed on.
                    self._keys, self._failure = {}, type(error).__name__
                self._next_fetch = time.monotonic() + (_KEPT_FOR if self._keys else _RETRY_AFTER)
            if not self._keys:
                message = f"authentication failed: AWS gave no keys ({self._failure}); check the identity and roleArn"
                raise TransientError("AuthenticationFailed", message)
            return self._keys

    def _fetch(self) -> Mapping[str, str]:
        from botocore.config import Config
        from botocore.exceptions import NoCredentialsError
        from botocore.session import Session

        aws, session = self._aws, Session()
        session.set_config_variable("region", aws.region)
        if self._given:
            session.set_credentials(self._given["key"], self._given["secret"])
        if aws.role_arn:
            # Named defaults, since the `auto` mode would ask the instance's metadata service.
            limits = Config(connect_timeout=3, read_timeout=3, retries={"max_attempts": 1}, defaults_mode="standard")
            external = {"ExternalId": aws.external_id} if aws.external_id else {}
            sts = session.create_client("sts", config=limits)
            keys = sts.assume_role(RoleArn=aws.role_arn, RoleSessionName="weir", **external)["Credentials"]
            return {"key": keys["AccessKeyId"], "secret": keys["SecretAccessKey"], "token": keys["SessionToken"]}
        if (found := session.get_credentials()) is None:
            raise NoCredentialsError
        own = found.get_frozen_credentials()
        return {"key": own.access_key, "secret": own.secret_key, "token": own.token or ""}
