"""Named loopback ports that stay the same for the life of a sandbox."""

import json
import random
import socket
import threading
from pathlib import Path

from weir_cli.sandbox.errors import SandboxError

_lock = threading.RLock()
_handed_out: set[int] = set()


def _ephemeral_range() -> range:
    try:
        low, high = Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()
    except OSError:
        return range(32768, 65536)
    return range(int(low), int(high) + 1)


def free_port() -> int:
    """An unused port outside the kernel's ephemeral range, so no client takes it while its server is down."""
    ephemeral = _ephemeral_range()
    everything = range(10000, 65536)
    candidates = [port for port in everything if port not in ephemeral] or list(everything)
    with _lock:
        for port in random.SystemRandom().choices(candidates, k=200):
            if port in _handed_out:
                continue
            with socket.socket() as probe:
                try:
                    probe.bind(("127.0.0.1", port))
                except OSError:
                    continue
            _handed_out.add(port)
            return port
    raise SandboxError("found no free port on 127.0.0.1")


class Ports:
    """`ports[name]` picks a port on first use and records it in the folder, where other processes find it."""

    def __init__(self, directory: Path) -> None:
        self._file = directory / "ports.json"

    def __getitem__(self, name: str) -> int:
        with _lock:
            ports: dict[str, int] = json.loads(self._file.read_text()) if self._file.exists() else {}
            _handed_out.update(ports.values())
            if name not in ports:
                ports[name] = free_port()
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.write_text(json.dumps(ports, indent=2))
            return ports[name]
