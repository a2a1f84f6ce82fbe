"""The webhook, put together. Every replica serves it from its own caches, and it writes nothing for a request."""

from functools import partial

from controller.admission.app import Route
from controller.admission.callers import Callers
from controller.admission.holders import Holders
from controller.admission.identity import Identity
from controller.admission.pods import review_pod
from controller.admission.resources import review_resource
from controller.admission.verdict import Verdict
from controller.runtime.caches import Caches
from controller.settings import ControllerSettings
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Document, Key
from weir_core.serving import HttpServer, Receive, Scope, Send, respond, run_together


class Webhook:
    def __init__(self, kube: Kube, caches: Caches, settings: ControllerSettings, name: str) -> None:
        """Raises InvalidError if it cannot listen."""
        self._settings = settings
        self._callers = Callers(kube, name)
        self._identity = Identity(kube, Key(settings.weir_namespace, settings.webhook_tls_secret))
        holders = Holders(caches, settings)
        self._resources = Route("resources", partial(review_resource, holders=holders))
        self._pods = Route("pods", self._review_pod)
        self._server = HttpServer(self._app, settings.webhook_address, self._identity.context)

    async def run(self) -> None:
        await run_together(self._server.run(), self._identity.run(), self._callers.run())

    async def lead(self) -> None:
        await self._callers.work()

    async def _review_pod(self, request: Document) -> Verdict:
        return review_pod(request, self._settings)

    async def _app(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] == "/pods":  # open to all, since its answer is made of the request
            await self._pods(scope, receive, send)
        elif self._callers.knows(scope["path"]):
            await self._resources(scope, receive, send)
        else:
            await respond(send, 404, "text/plain", b"not found\n")
