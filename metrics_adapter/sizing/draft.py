"""One signal's entry in `status.learned`, and this replica's draft of a change to it.

Nothing is kept as a private belief: evidence becomes a draft, and the draft goes as soon as anyone changes the entry.
So all adapter replicas size from the same numbers.
"""

from weir_core.resources.learned import Learned

USUAL_STARTUP = 30.0
USUAL_PAUSE = 5.0
_NOTHING = Learned()
_BLUR = 5.0
"""Sweeps blur every time by a few seconds, and each replica's differently."""


def startup_of(known: Learned) -> float:
    return USUAL_STARTUP if known.startup is None else known.startup


def pause_of(known: Learned) -> float:
    return USUAL_PAUSE if known.pause is None else known.pause


def cycle_of(known: Learned) -> float:
    """Seconds from asking for replicas to the first sight of their work."""
    return startup_of(known) + (known.commit_interval or 0.0)


def ceiling_of(known: Learned, now: float) -> int | None:
    return known.ceiling if now < (known.ceiling_expires or 0.0) else None


def probe_due(known: Learned, now: float) -> bool:
    return known.measured is None or (known.probe_interval is not None and now > known.measured + known.probe_interval)


def is_other_time(old: float | None, seconds: float) -> bool:
    """They differ by half, and by more than the blur."""
    return old is None or (abs(seconds - old) > _BLUR and not 2 / 3 < seconds / max(old, 1.0) < 3 / 2)


def rounded(rate: float) -> float:
    return float(f"{rate:.4g}")


class Draft:
    __slots__ = ("_base", "_revised")

    def __init__(self) -> None:
        self._base: Learned | None = None
        self._revised: Learned | None = None

    def revision_of(self, learned: Learned | None) -> Learned | None:
        return self._revised if self._revised and (learned is self._base or learned == self._base) else None

    def known(self, learned: Learned | None) -> Learned:
        return self.revision_of(learned) or learned or _NOTHING

    def rebase(self, learned: Learned | None) -> None:
        """Begin a sweep with the entry as it now stands."""
        self._base, self._revised = learned, self.revision_of(learned)

    @property
    def current(self) -> Learned:
        return self._revised or self._base or _NOTHING

    def revise(self, now: float, **changes: float | None) -> None:
        # The controller keeps the newest entry, and the clock of the replica that wrote this one may be ahead.
        self._revised = self.current.model_copy(
            update={**changes, "time": max(float(int(now)), self.current.time or 0.0)}
        )

    def revise_seconds(self, field: str, seconds: float, now: float) -> None:
        if is_other_time(getattr(self.current, field), seconds):
            self.revise(now, **{field: round(seconds, 1)})
