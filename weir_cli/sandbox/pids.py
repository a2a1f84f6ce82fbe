"""Tell a recorded process from a later one that was given the same id."""

import contextlib
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path


def _birth(pid: int) -> str | None:
    """When the process started, or None if it has ended."""
    if Path("/proc/self/stat").exists():
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        except OSError:
            return None
        state, threads, started = fields[0], int(fields[17]), fields[19]
        # A zombie holds its ports until its last thread is gone.
        return None if state in "ZX" and threads <= 1 else f"{boot}/{started}"
    listing = subprocess.run(
        ["ps", "-o", "state=,lstart=", "-p", str(pid)],
        capture_output=True,
        text=True,
        timeout=10,
        env={**os.environ, "LC_ALL": "C", "TZ": "UTC"},
    ).stdout.split()
    return " ".join(listing[1:]) if listing and not listing[0].startswith("Z") else None


@dataclass(frozen=True)
class Pid:
    """The leader of a process group."""

    pid: int
    birth: str | None

    @classmethod
    def of(cls, pid: int) -> "Pid":
        return cls(pid, _birth(pid))

    def alive(self) -> bool:
        return self.birth is not None and _birth(self.pid) == self.birth

    def signal_group(self, number: signal.Signals) -> None:
        """Does nothing unless the leader is still the process that was recorded."""
        if self.alive():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, number)
