"""Reads SQS queues, Kinesis streams and CloudWatch metrics."""

import re
import time
from collections.abc import Callable

from metrics_adapter.sources.aws import cloudwatch
from metrics_adapter.sources.aws.api import CLOUDWATCH, KINESIS, SQS, AwsApi
from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.flow import Tally
from metrics_adapter.sources.polling import PolledSource
from weir_core.cache import LRUCache
from weir_core.endpoint import Endpoint
from weir_core.errors import WaitingError
from weir_core.sources.aws import AwsQuery, CloudWatchQuery, SqsQuery

_MAX_QUEUE_URLS = 4096
_URL_REGION = re.compile(r"[/.](?:sqs|sqs-fips)\.([a-z]+(?:-[a-z]+)+-[0-9]+)\.|//([a-z0-9-]+)\.queue\.amazonaws\.")
_EMPTY = Failure(
    "EmptyResult",
    "there is no data in the window; mend the query, widen window, or set onEmpty: Zero if that means no work",
)


class AwsSource(PolledSource[AwsQuery]):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._api = self.own(AwsApi(endpoint))
        self._queue_urls: LRUCache[str, str] = LRUCache(_MAX_QUEUE_URLS)
        self._points: dict[CloudWatchQuery, cloudwatch.Point] = {}

    def watch(self, query: AwsQuery, interval: float, deliver: Callable[[Result], None]) -> Callable[[], None]:
        stop_polling = super().watch(query, interval, deliver)

        def stop() -> None:
            stop_polling()
            if query.cloud_watch:
                self._points.pop(query.cloud_watch, None)

        return stop

    async def read(self, query: AwsQuery, timeout: float) -> Result:
        started = time.monotonic()
        try:
            if query.sqs:
                return await self._messages(query.sqs, started, timeout)
            if query.cloud_watch:
                return await self._metric(query.cloud_watch, started, timeout)
            assert query.kinesis is not None
            stream = {"StreamName": query.kinesis.stream_name}
            reply = await self._api.call(KINESIS, "DescribeStreamSummary", stream, timeout)
            return Sample(float(reply["StreamDescriptionSummary"]["OpenShardCount"]), started)
        except (AttributeError, LookupError, TypeError, ValueError):
            return Failure("BadResponse", "the answer is not that of AWS's API; check endpointUrl")

    async def _metric(self, query: CloudWatchQuery, started: float, timeout: float) -> Result:
        """Each request is billed, so none is made while the answer cannot have changed."""
        now, point = time.time(), self._points.get(query)
        if point is None or not point.asked <= now < point.good_until:
            reply = await self._api.call(CLOUDWATCH, "GetMetricData", cloudwatch.request_for(query, now), timeout)
            point = self._points[query] = cloudwatch.newest_point(reply, query, now)
        if point.value is not None:
            return Sample(point.value, started)
        return Sample(0.0, started, empty=True) if query.on_empty == "Zero" else _EMPTY

    async def _messages(self, query: SqsQuery, started: float, timeout: float) -> Sample:
        names = [f"ApproximateNumberOfMessages{kind}" for kind in ("", "NotVisible", "Delayed")]
        request = {"QueueUrl": await self._queue_url(query, timeout), "AttributeNames": names}
        attributes = (await self._api.call(SQS, "GetQueueAttributes", request, timeout))["Attributes"]
        visible, in_flight, delayed = counts = [float(attributes[name]) for name in names]
        if min(counts) < 0:
            raise ValueError
        value = visible + in_flight * query.in_flight + delayed * query.delayed
        tally = Tally(visible, in_flight)
        return Sample(value, started, tally=tally, in_flight=in_flight, hides_in_flight=not query.in_flight)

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
            self._queue_urls[query.queue_name] = reply["QueueUrl"][:2048]
        return self._queue_urls[query.queue_name]


class AwsDriver(Driver[AwsQuery]):
    trial_query = AwsQuery(sqs=SqsQuery(queue_name="weir-doctor"))
    harmless_in_trial = ("QueueNotFound", "AccessDenied")  # AWS checks the signature before the rights

    def open(self, endpoint: Endpoint) -> AwsSource:
        return AwsSource(endpoint)
