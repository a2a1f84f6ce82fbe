"""The values that rules give. Each is read from Prometheus when it is asked for."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from metrics_adapter.rules.access import Access
from metrics_adapter.rules.defaults import default_rules
from metrics_adapter.rules.file import RulesFile
from metrics_adapter.rules.index import Entry, Index
from metrics_adapter.rules.model import ResourceName, RuleSet
from metrics_adapter.rules.objects import Objects
from metrics_adapter.rules.prometheus import Answer, Prometheus
from metrics_adapter.rules.quantities import quantity, why_not
from metrics_adapter.rules.queries import build
from metrics_adapter.rules.relist import Relister
from metrics_adapter.rules.resources import NAMESPACES, Resource
from metrics_adapter.settings import AdapterSettings
from metrics_adapter.status import StatusError
from weir_core.errors import TransientError
from weir_core.kube.client import Kube
from weir_core.pacing import wait_for_event
from weir_core.selectors import Requirement, Selector
from weir_core.serving import run_together

_PATIENCE = 3.0
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")

log = logging.getLogger(__name__)


class CustomRequest(NamedTuple):
    namespace: str
    """Empty on a cluster-scoped route."""
    resource: str
    name: str
    """`*` for the objects that match `objects`."""
    metric: str
    objects: Selector
    series: Selector


class Rules:
    """Its methods raise StatusError. Values are quantities."""

    def __init__(self, kube: Kube, settings: AdapterSettings, file: RulesFile | None, access: Access) -> None:
        verb, timeout = settings.prometheus_verb, settings.prometheus_timeout
        self._file = file
        self._defaults = default_rules() if settings.default_rules else RuleSet()
        self._namespaces = settings.namespaces
        self._prometheus = Prometheus(access, settings.address_policy, verb, timeout)
        self.objects = Objects(kube, settings.namespaces)
        rules = self._defaults.then(file.rules) if file else self._defaults
        self.relister = Relister(kube, self._prometheus, settings, rules)

    async def run(self) -> None:
        loops = [self.relister.run(), self.objects.run()]
        if self._file:
            loops.append(self._file.follow(lambda rules: self.relister.use(self._defaults.then(rules))))
        await run_together(*loops)

    async def close(self) -> None:
        await self._prometheus.close()

    async def index(self) -> Index:
        if not self.relister.published.is_set():
            await wait_for_event(self.relister.published, _PATIENCE)
        return self.relister.index

    async def custom(self, request: CustomRequest) -> tuple[Resource, dict[str, str]]:
        """The value of each object that has one, by name."""
        namespace, name, metric = request.namespace, request.name, request.metric
        resource, entry = await self._custom_entry(request)
        names, subject = [name], f"{metric} of {resource} {name}"
        if name == "*":
            names = list((await self.objects.matching(resource, namespace, request.objects)).get(namespace, ()))
        if resource == NAMESPACES and self._namespaces:
            names = [each for each in names if each in self._namespaces]
        if not names:
            raise StatusError(404, f"{metric} is unknown: no {resource} match {str(request.objects) or name}")
        terms = [*request.series.requirements, *_in_namespace(entry, namespace)]
        terms.append(Requirement(entry.object_label, "In", tuple(names)))
        answer = await self.ask(subject, build(entry.rule.query, entry.series, terms, [entry.object_label]))
        if answer.scalar:
            raise StatusError(503, f"{subject} is unknown: the metricsQuery of {entry.rule.place} gives no vector")
        samples = {labels.get(entry.object_label): value for labels, value in answer.series}
        found = {each: samples[each] for each in names if each in samples}
        # The HPA makes a cautious guess for a pod that is left out, and takes a 0 for the truth.
        values = {each: text for each, value in found.items() if (text := quantity(value))}
        if found and not values:
            raise StatusError(503, f"{subject} is unknown: the query gives {why_not(found.popitem()[1])}")
        if not found and name != "*":
            raise StatusError(404, f"{subject} is unknown: the query gives no series with that {entry.object_label}")
        return resource, values

    async def external(
        self, namespace: str, name: str, series: Selector, otherwise: str
    ) -> list[tuple[Mapping[str, str], str]]:
        """`otherwise` says what else has no such name."""
        entry = (await self.index()).find_external(name)
        if entry is None:
            if not self.relister.rules.external:
                raise StatusError(404, otherwise)
            raise self._absent(f"{otherwise}; nor does a rule offer {name}")
        self.check_namespace(namespace)
        terms = [*series.requirements, *_in_namespace(entry, namespace if entry.rule.association.namespaced else "")]
        values = []
        for labels, value in (await self.ask(name, build(entry.rule.query, entry.series, terms))).series:
            if (text := quantity(value)) is None:  # the HPA adds the items up, so none can be left out
                raise StatusError(503, f"{name} is unknown: the query gives {why_not(value)}")
            values.append((labels, text))
        return values

    async def ask(self, subject: str, query: str) -> Answer:
        log.debug("%s: %.2000s", subject, query)
        try:
            return await self._prometheus.query(query)
        except TransientError as error:
            raise StatusError(503, f"{subject} is unknown ({error.reason}): {error.message}") from None

    def check_namespace(self, namespace: str) -> None:
        if not _NAMESPACE.fullmatch(namespace):
            raise StatusError(404, f"{namespace[:70]!r} is not the name of a namespace")
        if self._namespaces and namespace not in self._namespaces:
            raise StatusError(404, f"Weir does not work in the namespace {namespace}; see --namespaces")

    async def _custom_entry(self, request: CustomRequest) -> tuple[Resource, Entry]:
        index = await self.index()
        plural, _, group = request.resource.partition(".")
        resource = index.resources.find(ResourceName(group, plural))
        entry = index.custom.get(resource, {}).get(request.metric) if resource else None
        if resource is None or entry is None:
            raise self._absent(f"no rule offers the metric {request.metric!r} for {request.resource}")
        if resource.kind.namespaced != bool(request.namespace):
            # Or else the right to read one namespace's metrics would open those of nodes and of other namespaces.
            cure = "within namespaces/NAME" if resource.kind.namespaced else "outside any namespace"
            raise StatusError(404, f"the metrics of {resource} are served only {cure}")
        if request.namespace:
            self.check_namespace(request.namespace)
        return resource, entry

    def _absent(self, message: str) -> StatusError:
        cause = next(iter(self.relister.failures.values()), "")
        if self.relister.blind or not self.relister.tried.is_set():
            return StatusError(503, f"{message} so far: {cause or 'Warming: the series have not been listed yet'}")
        return StatusError(
            404, f"{message}, but {cause}" if cause else f"{message}; the last relist saw no such series"
        )


def _in_namespace(entry: Entry, namespace: str) -> Sequence[Requirement]:
    if not namespace:
        return ()
    if entry.namespace_label is None:
        cure = "add one to resources.overrides, or in an external rule set resources.namespaced to false"
        raise StatusError(500, f"{entry.rule.place} names no label for the namespace; {cure}")
    return [Requirement(entry.namespace_label, "In", (namespace,))]
