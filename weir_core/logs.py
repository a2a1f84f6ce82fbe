"""Logging to standard error, as text or as one JSON object a line."""

import json
import logging
from datetime import UTC, datetime

_OWN = ("controller", "metrics_adapter", "weir_core")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = super().format(record)
        if self._as_json:
            return json.dumps({"time": when, "level": record.levelname.lower(), "logger": record.name, "msg": message})
        return f"{when} {record.levelname:7} {record.name}: {message}"


def configure_logging(level: str, log_format: str) -> None:
    """`level` applies to Weir alone. Libraries stay at WARNING, because some log credentials below it."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.ERROR if level == "error" else logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _OWN:
        logging.getLogger(name).setLevel(level.upper())
