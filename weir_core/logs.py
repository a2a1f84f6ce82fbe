"""Logging to standard error and to a file, as text or as one JSON object a line."""

import json
import logging
import time
from datetime import UTC, datetime
from logging.handlers import TimedRotatingFileHandler
from pathlib import Path

from weir_core.errors import InvalidError
from weir_core.text import printable

_OWN = ("controller", "metrics_adapter", "weir_core")
_FILES = 7
"""How many files cover the age that is kept."""


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return printable(record.message)

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = super().format(record)
        fields = getattr(record, "fields", {})  # a record with these is for programs, so it is JSON in either format
        if self._as_json or fields:
            head = {"time": when, "level": record.levelname.lower(), "logger": record.name, "msg": message}
            return json.dumps(head | fields)
        # A traceback is indented, so that no line of an exception's text can pass for a record.
        lines = "\n    ".join(map(printable, message.split("\n")))
        return f"{when} {record.levelname:7} {record.name}: {lines}"


class _LogFile(TimedRotatingFileHandler):
    """Deletes by age. The standard one keeps a number of files, which for a quiet server go back much further."""

    def __init__(self, path: Path, max_age: float) -> None:
        super().__init__(path, "S", max(round(max_age / _FILES), 1), _FILES, encoding="utf-8", utc=True)
        self._max_age = max_age

    def getFilesToDelete(self) -> list[str]:  # noqa: N802
        path, oldest = Path(self.baseFilename), time.time() - self._max_age
        rotated = (each for each in path.parent.iterdir() if each.stem == path.name)
        return [str(each) for each in rotated if self.extMatch.match(each.suffix[1:]) and each.stat().st_mtime < oldest]


def configure_logging(level: str, log_format: str, file: Path | None, max_age: float) -> None:
    """`level` applies to Weir alone. Libraries stay at WARNING, because some log credentials below it."""
    try:
        handlers: list[logging.Handler] = [logging.StreamHandler(), *([_LogFile(file, max_age)] if file else ())]
    except OSError as error:
        raise InvalidError("InvalidSetting", f"--log-file: cannot write {file}: {error.strerror}") from None
    for handler in handlers:
        handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=handlers, force=True)
    logging.captureWarnings(True)
    for name in _OWN:
        logging.getLogger(name).setLevel(level.upper())
