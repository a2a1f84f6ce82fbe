"""Reads SQS queues, Kinesis streams and CloudWatch metrics."""

import re
import time

from metrics_adapter.sources.aws import cloudwatch
from metrics_adapter.sources.aws.api import CLOUDWATCH, KINESIS, SQS, AwsApi
from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.polling import PolledSource
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.net.addresses import AddressPolicy
from weir_core.resources.sources.aws import AwsQuery, SqsQuery

_MAX_QUEUE_URLS = 4096
_URL_REGION = re.compile(r"[/.](?:sqs|sqs-fips)\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.|//([a-z0-9-]+)\.queue\.amazonaws\.")


class AwsSource(PolledSource[AwsQuery]):
    def __init__(self, endpoint: Endpoint, policy: AddressPolicy) -> None:
        super().__init__()
        self._api = AwsApi(endpoint, policy)
        self._queue_urls: dict[str, str] = {}

    async def read(self, query: AwsQuery, timeout: float) -> Result:
        started = time.monotonic()
        try:
            return Sample(await self._value(query, timeout), started)
        except (AttributeError, LookupError, TypeError, ValueError):
            return Failure("BadResponse", "the answer is not that of AWS's API; check endpointUrl")

    async def _value(self, query: AwsQuery, timeout: float) -> float:
        if query.sqs:
            return await self._messages(query.sqs, timeout)
        if query.kinesis:
            stream = {"StreamName": query.kinesis.stream_name}
            reply = await self._api.call(KINESIS, "DescribeStreamSummary", stream, timeout)
            return float(reply["StreamDescriptionSummary"]["OpenShardCount"])
        assert query.cloud_watch is not None
        request = cloudwatch.request_for(query.cloud_watch, time.time())
        reply = await self._api.call(CLOUDWATCH, "GetMetricData", request, timeout)
        return cloudwatch.newest_value(reply, query.cloud_watch)

    async def _messages(self, query: SqsQuery, timeout: float) -> float:
        kinds = {"": True, "NotVisible": query.in_flight, "Delayed": query.delayed}
        names = [f"ApproximateNumberOfMessages{kind}" for kind, counted in kinds.items() if counted]
        request = {"QueueUrl": await self._queue_url(query, timeout), "AttributeNames": names}
        attributes = (await self._api.call(SQS, "GetQueueAttributes", request, timeout))["Attributes"]
        counts = [float(attributes[name]) for name in names]
        if min(counts) < 0:
            raise ValueError
        return sum(counts)

    async def _queue_url(self, query: SqsQuery, timeout: float) -> str:
        """It goes into a request's body, and is never connected to."""
        if query.queue_url:
            # Else a queue of the same name in the Connection's region might answer for it.
            found, own = _URL_REGION.search(query.queue_url), self._api.system.region
            if found and (region := found[1] or found[2]) != own:
                raise WaitingError("WrongRegion", f"queueUrl is in {region}, but the Connection is for {own}")
            return query.queue_url
        assert query.queue_name is not None
        if query.queue_name not in self._queue_urls:
            reply = await self._api.call(SQS, "GetQueueUrl", {"QueueName": query.queue_name}, timeout)
            if len(self._queue_urls) >= _MAX_QUEUE_URLS:
                self._queue_urls.clear()
            self._queue_urls[query.queue_name] = reply["QueueUrl"][:2048]
        return self._queue_urls[query.queue_name]

    async def close(self) -> None:
        await super().close()
        await self._api.close()


class AwsDriver(Driver[AwsQuery]):
    trial_query = AwsQuery(sqs=SqsQuery(queue_name="weir-doctor"))
    harmless_in_trial = ("QueueNotFound", "AccessDenied")  # AWS checks the signature before the rights

    def open(self, endpoint: Endpoint) -> AwsSource:
        return AwsSource(endpoint, self.policy)
