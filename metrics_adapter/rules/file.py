"""The rules file, and changes to it."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from metrics_adapter.rules.config import parse_rules
from metrics_adapter.rules.model import RuleSet
from weir_core.documents import MAX_BYTES, FileError, Located, read_documents, read_embedded
from weir_core.net.threads import in_thread
from weir_core.telemetry import Gauge

_POLL = 0.5
_FAULTS_SHOWN = 20

_VALID = Gauge("weir_rules_file_valid", "0 while the rules file has a fault, and the last good one is in use.")
_FAULT_LINE = Gauge("weir_rules_file_fault_line", "The line of its first fault, or 0.")
_VALID.set(1)

log = logging.getLogger(__name__)


def load_rules(data: bytes, name: str) -> RuleSet:
    """Raises FileError, with every fault in its text."""
    configs = [config for document in read_documents(data, name) for config in _configs(document)]
    if not configs:  # as a file is for a moment while it is rewritten
        raise FileError(name, 0, "holds no rules; to have none, write `rules: []`")
    rules, faults = RuleSet(), []
    for config in configs:
        more, found = parse_rules(config)
        rules = rules.then(more)
        faults += [(config.line_of(fault.path), f"{fault.field}: {fault.message}".lstrip(": ")) for fault in found]
    if faults:
        rest = "".join(f"\n{name}:{line}: {cause}" for line, cause in faults[1:_FAULTS_SHOWN])
        raise FileError(name, faults[0][0], faults[0][1] + rest)
    return rules


def _configs(document: Located) -> Iterator[Located]:
    """A document is the config itself, or a manifest: a ConfigMap that holds one, a list, or something unrelated."""
    kind = document.at(["kind"]).value
    if kind is None:
        yield document
    elif kind == "ConfigMap" and isinstance((text := document.at(["data", "config.yaml"])).value, str):
        yield from read_embedded(text)
    elif isinstance(items := document.at(["items"]).value, list):
        for item in (document.at(["items", number]) for number in range(len(items))):
            yield from _configs(item) if item.at(["kind"]).value else ()


def read_bytes(path: Path) -> bytes:
    """Raises FileError."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError(str(path), 0, f"cannot be read: {error.strerror}") from None


class RulesFile:
    """It compares contents, so it sees an edit in place, a rename and a ConfigMap volume's swap of links alike."""

    def __init__(self, path: Path) -> None:
        """Raises InvalidError."""
        self._path = path
        self._content = self._read()
        self.rules = self._load(self._content)

    async def follow(self, on_change: Callable[[RuleSet], None]) -> None:
        previous = self._content
        while True:
            await asyncio.sleep(_POLL)
            content = self._read()
            # Only what is the same twice running, since the first half of a file may be valid too.
            if content == previous != self._content:
                self._content = content
                await self._reload(on_change)
            previous = content

    async def _reload(self, on_change: Callable[[RuleSet], None]) -> None:
        try:
            self.rules = await in_thread(self._load, self._content)
        except FileError as error:
            log.error("keeping the last good rules: %s", error)
            _VALID.set(0)
            _FAULT_LINE.set(error.line)
            return
        log.info("reloaded the rules from %s", self._path)
        _VALID.set(1)
        _FAULT_LINE.set(0)
        on_change(self.rules)

    def _read(self) -> bytes | str:
        """The content, or why there is none."""
        try:
            return read_bytes(self._path)
        except FileError as error:
            return error.cause

    def _load(self, content: bytes | str) -> RuleSet:
        if isinstance(content, str):
            raise FileError(str(self._path), 0, content)
        return load_rules(content, str(self._path))
