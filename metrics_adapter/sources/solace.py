"""One measure of a Solace queue, from the broker on which its Message VPN is up."""

from metrics_adapter.sources.base import Driver, Failure, Result, Sample
from metrics_adapter.sources.fallback import FallbackSource
from metrics_adapter.sources.rest import RestSource, number, segment
from weir_core.endpoint import Endpoint
from weir_core.sources.solace import SolaceQuery

_FIELDS = {"SpoolUsage": "msgSpoolUsage", "ReceiveRate": "averageRxMsgRate"}


class SempSource(RestSource[SolaceQuery]):
    api = "Solace's SEMP v2"

    async def measure(self, query: SolaceQuery, started: float, timeout: float) -> Result:
        """SEMP answers HTTP 400 for what is not there."""
        path = f"/SEMP/v2/monitor/msgVpns/{segment(query.vpn)}"
        missing = Failure("NotFound", f"the login sees no Message VPN {query.vpn}; mend its name, or the rights")
        vpn = await self.ask(f"{path}?select=state", timeout, refusals={400: missing})
        if vpn["data"]["state"] != "up":  # its queues would give old numbers
            return Failure("UpstreamError", "the Message VPN is down or on standby; list each broker in fallbackUrls")
        missing = Failure("QueueNotFound", f"no active broker has a queue {query.queue}; create it, or mend its name")
        path += f"/queues/{segment(query.queue)}?select=msgs,txUnackedMsgCount,{','.join(_FIELDS.values())}"
        queue = await self.ask(path, timeout, refusals={400: missing})
        messages = number(queue["collections"]["msgs"]["count"])
        if query.measure == "Messages":
            return Sample(messages, started, in_flight=min(number(queue["data"]["txUnackedMsgCount"]), messages))
        # The rate is a whole number, so a trickle shows only in what waits.
        return Sample(number(queue["data"][_FIELDS[query.measure]]), started, flowing=messages > 0)


class SolaceDriver(Driver[SolaceQuery]):
    trial_query = SolaceQuery(vpn="weir-doctor", queue="weir-doctor")
    harmless_in_trial = ("NotFound",)

    def open(self, endpoint: Endpoint) -> FallbackSource[SolaceQuery]:
        return FallbackSource(endpoint, SempSource, moves_on=("NotFound", "QueueNotFound"))
