"""What a check of the installation finds."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failed", "skipped"]
    subject: str
    message: str
    cure: str = ""


UPGRADE = "run `helm upgrade` with your values again"
