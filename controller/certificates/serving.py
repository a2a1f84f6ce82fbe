"""The certificate of the adapter and the webhook, where nothing else provides one. The chart renders none."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta

from controller.certificates.apiservices import service_of
from controller.runtime.reconciler import Outcome, Reconciler
from controller.settings import ControllerSettings
from weir_core.errors import TransientError
from weir_core.kube import kinds
from weir_core.kube.client import Kube
from weir_core.kube.kinds import Key
from weir_core.kube.secrets import encoded, texts_of
from weir_core.pki import issue, new_authority, read_certificates
from weir_core.telemetry import Gauge

_INTERVAL = 10.0
_SPREAD = 5.0
"""How long every kube-apiserver gets to take in a new CA, before the adapter serves under it."""
_MAX_OLD_AUTHORITIES = 2

_EXPIRY = Gauge("weir_controller_certificate_expiry_timestamp_seconds", "When the adapter's certificate expires.")

log = logging.getLogger(__name__)


def needs_renewal(data: Mapping[str, str], hosts: Sequence[str], lifetime: float, now: float) -> bool:
    serving = read_certificates(data.get("tls.crt", ""))
    whole = serving and data.get("tls.key") and read_certificates(data.get("ca.crt", ""))
    return not whole or not set(hosts) <= set(serving[0].hosts) or serving[0].expires - now < lifetime / 3


def renewed(data: Mapping[str, str], hosts: Sequence[str], lifetime: float, now: float) -> dict[str, str]:
    """Each certificate has a CA of its own, whose key is thrown away. Older CAs stay trusted until they expire."""
    authority = new_authority(f"weir-ca-{int(now)}", timedelta(seconds=lifetime))
    serving = issue(authority, "weir-adapter", timedelta(seconds=lifetime), hosts)
    older = [ca.pem for ca in read_certificates(data.get("ca.crt", "")) if ca.expires > now][:_MAX_OLD_AUTHORITIES]
    return {"ca.crt": "".join([authority.cert, *older]), "tls.crt": serving.cert, "tls.key": serving.key}


class CertificateReconciler(Reconciler):
    """Its one key is the Secret's."""

    name = "the certificate in Secret"

    def __init__(self, kube: Kube, service: str, settings: ControllerSettings) -> None:
        super().__init__()
        namespace, webhook = settings.weir_namespace, settings.webhook_service
        self._kube = kube
        self._service = Key(namespace, service)
        self._secret = Key(namespace, f"{service}-tls")
        self._hosts = [f"{name}.{namespace}.svc" for name in (service, webhook) if name]
        self._lifetime = settings.certificate_lifetime
        self._bundle = ""
        self._webhooks = [(kinds.VALIDATING_WEBHOOKS, webhook)] if webhook else []
        if webhook and settings.enable_cutoff:
            self._webhooks.append((kinds.MUTATING_WEBHOOKS, webhook))
        self.add(self._secret)

    async def publish_again(self) -> None:
        """For APIServices that are new."""
        if self._bundle:
            await self._publish_to_api_services(self._bundle)

    async def reconcile(self, key: Key) -> Outcome:
        secret = await self._kube.find(kinds.SECRET.path(*key))
        data = texts_of(secret or {})
        if needs_renewal(data, self._hosts, self._lifetime, time.time()):
            data = renewed(data, self._hosts, self._lifetime, time.time())
            await self._publish(data["ca.crt"])
            if secret:
                await asyncio.sleep(_SPREAD)
            await self._store(secret, {name: encoded(text) for name, text in data.items()})
            log.info("issued a new serving certificate in Secret %s", self._secret)
        _EXPIRY.set(read_certificates(data["tls.crt"])[0].expires)
        await self._publish(data["ca.crt"])
        return min(_INTERVAL, self._lifetime / 20)

    async def _store(self, old: kinds.Document | None, data: dict[str, str]) -> None:
        if old:
            await self._kube.replace(kinds.SECRET.path(*self._secret), old | {"data": data})
            return
        # Owned by the Service, so that it goes with the release.
        uid = (await self._kube.metadata(kinds.SERVICE.path(*self._service)))["uid"]
        owner = {"apiVersion": "v1", "kind": "Service", "name": self._service.name, "uid": uid}
        secret = kinds.SECRET.document(self._secret, ownerReferences=[owner])
        await self._kube.create(
            kinds.SECRET.path(self._secret.namespace), secret | {"type": "kubernetes.io/tls", "data": data}
        )

    async def _publish(self, bundle: str) -> None:
        self._bundle = bundle
        await self._publish_to_api_services(bundle)
        for kind, name in self._webhooks:
            try:
                await self._publish_to_webhooks(kind.path("", name), encoded(bundle))
            except TransientError as error:  # the webhook can be done without, and the adapter's renewal cannot
                log.warning("keeping the caBundle of %s %s: %s", kind.name, name, error)

    async def _publish_to_webhooks(self, path: str, bundle: str) -> None:
        configuration = await self._kube.get(path)
        patch = [
            {"op": "add", "path": f"/webhooks/{index}/clientConfig/caBundle", "value": bundle}
            for index, webhook in enumerate(configuration.get("webhooks") or ())
            if webhook["clientConfig"].get("caBundle") != bundle
        ]
        if patch:
            same_object = {"op": "test", "path": "/metadata/uid", "value": configuration["metadata"]["uid"]}
            await self._kube.patch(path, [same_object, *patch])

    async def _publish_to_api_services(self, bundle: str) -> None:
        """Only on the APIServices that lead to this adapter."""
        params = {"labelSelector": "app.kubernetes.io/name=weir"}
        for api in (await self._kube.get(kinds.API_SERVICE.path(), params))["items"]:
            metadata = api["metadata"]
            if service_of(api) == self._service and api["spec"].get("caBundle") != encoded(bundle):
                patch = {"metadata": {"uid": metadata["uid"]}, "spec": {"caBundle": encoded(bundle)}}
                await self._kube.patch(kinds.API_SERVICE.path("", metadata["name"]), patch)
