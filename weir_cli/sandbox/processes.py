"""Start, stop and freeze named servers.

Each server leads its own process group, logs to `logs/NAME.log` and is recorded in `run/NAME.json`. The records are
the only state, so any process can manage servers that another one started.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass, field
from pathlib import Path

from weir_cli.sandbox.errors import SandboxError, failure_with_log
from weir_cli.sandbox.pids import Pid

START_TIMEOUT = 120.0
RELEASE = b"release"


@dataclass(frozen=True)
class Server:
    """How to run one program. `ready` returns within a few seconds, and an OSError from it means "not yet"."""

    name: str
    command: Sequence[str | Path]
    ready: Callable[[], bool] = lambda: True
    env: Mapping[str, str] = field(default_factory=dict)


class Processes:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self._lock = threading.RLock()
        self._closed = False
        self._cause: BaseException | None = None  # the first failure; killing the rest makes them fail too
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._watchdog: subprocess.Popen[bytes] | None = None

    def log(self, name: str) -> Path:
        return self.directory / "logs" / f"{name}.log"

    def will_log(self, name: str, text: str) -> Callable[[], bool]:
        """A check of whether the server has logged `text` since now."""
        log = self.log(name)
        start = log.stat().st_size if log.exists() else 0
        return lambda: text.encode() in log.read_bytes()[start:]

    def pids(self) -> dict[str, int]:
        """The servers that are running."""
        names = sorted(record.stem for record in (self.directory / "run").glob("*.json"))
        return {name: process.pid for name in names if (process := self._find(name))}

    def running(self, name: str) -> bool:
        return self._find(name) is not None

    def start(self, server: Server, *, wait: bool = True) -> None:
        with self._lock:
            self._refuse_if_closed()
            if self.running(server.name):
                raise SandboxError(f"{server.name} is already running")
            log, record = self.log(server.name), self._record(server.name)
            log.parent.mkdir(parents=True, exist_ok=True)
            record.parent.mkdir(exist_ok=True)
            with log.open("ab") as output:
                try:
                    child = subprocess.Popen(
                        server.command,
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=output,
                        cwd=self.directory,
                        env={**local_environment(), **server.env},
                        start_new_session=True,
                    )
                except OSError as error:
                    raise failure_with_log(f"{server.name} could not be run: {error}", log) from error
            self._children[server.name] = child
            draft = record.with_suffix(".new")
            draft.write_text(json.dumps(asdict(Pid.of(child.pid))))
            draft.replace(record)
        if wait:
            self.wait_until(server.name, server.ready)

    def wait_until(
        self, name: str, condition: Callable[[], bool], what: str = "ready", timeout: float = START_TIMEOUT
    ) -> None:
        """Wait for `condition`, and fail at once if the server ends first."""
        deadline, pause, last_error = time.monotonic() + timeout, 0.05, ""
        while True:
            self._refuse_if_closed()
            if not self.running(name):
                child = self._children.get(name)
                status = f" with status {child.wait(5)}" if child else ""
                raise failure_with_log(f"{name} exited{status} before it was {what}.", self.log(name))
            try:
                if condition():
                    return
            except OSError as error:
                last_error = f" ({error})"
            if time.monotonic() > deadline:
                raise failure_with_log(f"{name} was not {what} after {timeout:.0f} s{last_error}.", self.log(name))
            time.sleep(pause)
            pause = min(pause * 1.5, 0.3)

    def run(self, server: Server, timeout: float = START_TIMEOUT) -> None:
        """Run a set-up step to its end, under the same supervision as a server."""
        self.start(server, wait=False)
        try:
            status = self._children[server.name].wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill(server.name)
            raise failure_with_log(f"{server.name} took over {timeout:.0f} s.", self.log(server.name)) from None
        if status != 0:
            raise failure_with_log(f"{server.name} failed with status {status}.", self.log(server.name))

    def stop(self, name: str, grace: float = 30) -> None:
        """SIGTERM, then SIGKILL after `grace` seconds."""
        if process := self._find(name):
            process.signal_group(signal.SIGTERM)
            process.signal_group(signal.SIGCONT)
            self._wait_for_exit(name, grace)
        self.kill(name)

    def kill(self, name: str) -> None:
        if process := self._find(name):
            process.signal_group(signal.SIGKILL)
            if not self._wait_for_exit(name, 30):
                raise SandboxError(f"{name} (process {process.pid}) survived SIGKILL")
        if child := self._children.get(name):
            child.poll()

    def freeze(self, name: str) -> None:
        """Suspend a server: its ports stay open and nothing answers."""
        self._require(name).signal_group(signal.SIGSTOP)

    def thaw(self, name: str) -> None:
        self._require(name).signal_group(signal.SIGCONT)

    def close(self) -> list[str]:
        """Kill every server, refuse to start more, and return the names of those that were running."""
        with self._lock:
            self._closed = True
            names = list(self.pids())
            for name in names:
                if process := self._find(name):
                    process.signal_group(signal.SIGKILL)
            for name in {*names, *self._children}:
                self.kill(name)
            self.release()
        return names

    def guard(self) -> None:
        """Until `release`, have every server killed if this process dies, even by SIGKILL."""
        if self._watchdog is None:
            self._watchdog = subprocess.Popen(
                [sys.executable, "-m", "weir_cli.sandbox.watchdog", self.directory],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def release(self) -> None:
        """Let the servers outlive this process."""
        watchdog, self._watchdog = self._watchdog, None
        if watchdog:
            watchdog.communicate(RELEASE, timeout=30)

    def in_parallel(self, *steps: Callable[[], object]) -> None:
        """Run start-up steps side by side. The first failure, or an interrupt, kills every server."""
        with ThreadPoolExecutor(len(steps) or 1) as pool:
            try:
                done, _ = wait([pool.submit(step) for step in steps], return_when=FIRST_EXCEPTION)
                with self._lock:
                    errors = [error for future in done if (error := future.exception())]
                    if errors:
                        self._cause = self._cause or errors[0]
                        raise self._cause
            except BaseException:
                self.close()
                raise

    def _record(self, name: str) -> Path:
        return self.directory / "run" / f"{name}.json"

    def _find(self, name: str) -> Pid | None:
        try:
            process = Pid(**json.loads(self._record(name).read_text()))
        except FileNotFoundError:
            return None
        return process if process.alive() else None

    def _require(self, name: str) -> Pid:
        if process := self._find(name):
            return process
        raise SandboxError(f"{name} is not running")

    def _wait_for_exit(self, name: str, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        while self.running(name):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise SandboxError("the sandbox was taken down")


def local_environment() -> dict[str, str]:
    """This process's environment, less what would point a server at a proxy, another cluster or other settings."""
    prefixes = ("WEIR_", "KUBE", "HELM_", "ETCD_")
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(prefixes) and not name.lower().endswith("_proxy")
    }
