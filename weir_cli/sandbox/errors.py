"""The sandbox's one error."""

from collections import deque
from pathlib import Path


class SandboxError(Exception):
    """Something could not be downloaded, started or stopped. The message is fit to show as it is."""


def failure_with_log(summary: str, log: Path, lines: int = 15) -> SandboxError:
    """An error that names `log` and quotes its last lines."""
    try:
        with log.open(errors="replace") as file:
            tail = "".join(f"  {line.rstrip()[:400]}\n" for line in deque(file, lines))
    except OSError:
        tail = ""
    return SandboxError(f"{summary}\nIts log is {log}" + (f", which ends:\n{tail.rstrip()}" if tail else " (empty)"))
