"""Logging to standard error, as text or as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime

from weir_core.text import printable

_OWN = ("controller", "metrics_adapter", "weir_core")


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


def configure_logging(level: str, log_format: str) -> None:
    """`level` applies to Weir alone. Libraries stay at WARNING, because some log credentials below it."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _OWN:
        logging.getLogger(name).setLevel(level.upper())
