"""The depth of IBM MQ's local queues, from the MQSC command DISPLAY QLOCAL."""

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.combine import COMBINE
from metrics_adapter.sources.rest import RestSource, number
from weir_core.endpoint import Endpoint
from weir_core.errors import TransientError
from weir_core.sources.ibmmq import IbmmqQuery

_DISPLAY = {"type": "runCommandJSON", "command": "display", "qualifier": "qlocal", "responseParameters": ["CURDEPTH"]}
_CSRF = {"ibm-mq-rest-csrf-token": "weir"}
"""Every POST needs it, with any value."""
_REFUSALS = {404: Failure("NotFound", "there is no such queue manager (HTTP 404); check the URL")}
_NOT_AUTHORIZED, _UNKNOWN_OBJECT_NAME = 2035, 2085


class IbmmqSource(RestSource[IbmmqQuery]):
    api = "IBM MQ's REST API for MQSC commands"

    async def measure(self, query: IbmmqQuery, started: float, timeout: float) -> Result:
        by_queue: dict[str, float] = {}
        for name in query.queues:
            by_queue |= await self._depths(name, timeout)
        value = COMBINE[query.operation](by_queue.values())
        return Sample(value, started, hides_in_flight=True)  # the depth falls at MQGET, before its commit

    async def _depths(self, name: str, timeout: float) -> dict[str, float]:
        """A command that fails still answers HTTP 200."""
        answer = await self.ask("", timeout, body=_DISPLAY | {"name": name}, headers=_CSRF, refusals=_REFUSALS)
        responses = answer["commandResponse"]
        reasons = [number(each["reasonCode"]) for each in responses if each["completionCode"]]
        if _NOT_AUTHORIZED in reasons:
            raise TransientError("AccessDenied", f"the login may not display the queue {name}; grant it +dsp")
        if _UNKNOWN_OBJECT_NAME in reasons:
            raise TransientError("QueueNotFound", f"there is no local queue {name}; create it, or mend its name")
        if reasons or answer["overallCompletionCode"]:
            reason = reasons[0] if reasons else number(answer["overallReasonCode"])
            raise TransientError("UpstreamError", f"DISPLAY QLOCAL failed with the reason code {reason:g}")
        return {each["parameters"]["queue"]: number(each["parameters"]["curdepth"]) for each in responses}


class IbmmqDriver(Driver[IbmmqQuery]):
    trial_query = IbmmqQuery(queues=("WEIR.DOCTOR",))
    harmless_in_trial = ("QueueNotFound",)

    def open(self, endpoint: Endpoint) -> IbmmqSource:
        return IbmmqSource(endpoint)
