"""What goes into `status.learned`. The adapter decides what is worth writing; this only keeps the newest."""

from collections.abc import Iterable, Sequence

from weir_core.kube.kinds import Document
from weir_core.resources.autoscaler import AutoscalerSpec
from weir_core.resources.learned import Learned


def learned_after(
    spec: AutoscalerSpec, known: Sequence[Learned], proposals: Iterable[Document]
) -> tuple[Learned, ...] | None:
    by_signal = {learned.signal: learned for learned in known}
    for proposed in map(Learned.parse_status, proposals):
        old = by_signal.get(proposed.signal)
        # A replica that has yet to see the last write may still propose what that replaced.
        if old is None or old.basis != proposed.basis or (proposed.time or 0) >= (old.time or 0):
            by_signal[proposed.signal] = proposed
    return tuple(by_signal[s.name] for s in spec.signals if s.sized and s.name in by_signal) or None
