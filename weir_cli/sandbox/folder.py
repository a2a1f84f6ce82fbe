"""A sandbox's folder. The sandbox writes `env.json` and `state/` there, and touches nothing else."""

import contextlib
import dataclasses
import fcntl
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from weir_cli.sandbox.errors import SandboxError
from weir_cli.sandbox.options import SandboxOptions
from weir_cli.sandbox.processes import Processes


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.state = self.path / "state"
        self.env_file = self.path / "env.json"
        # Also the proof that `state/` and `env.json` are a sandbox's, and may be deleted.
        self._options_file = self.state / "weir-sandbox.json"

    def holds_sandbox(self) -> bool:
        return self._options_file.is_file()

    def options(self) -> SandboxOptions:
        return SandboxOptions(**json.loads(self._options_file.read_text()))

    @contextlib.contextmanager
    def claim(self, options: SandboxOptions) -> Iterator[None]:
        """Clear out an earlier sandbox's files, and keep any other start away until the block ends."""
        with contextlib.ExitStack() as stack:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                descriptor = os.open(self.path, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._clear()
                self.state.mkdir(mode=0o700)
                self._options_file.write_text(json.dumps(dataclasses.asdict(options), indent=2))
            except BlockingIOError:
                raise SandboxError(f"a sandbox is already starting in {self.path}") from None
            except OSError as error:
                raise SandboxError(f"cannot use {self.path} for a sandbox: {error}") from error
            yield

    def write_env(self, env: Mapping[str, object]) -> None:
        draft = self.state / "env.new"
        draft.write_text(json.dumps(env, indent=2) + "\n")
        draft.replace(self.env_file)

    def _clear(self) -> None:
        if not self.holds_sandbox():
            for path in (self.state, self.env_file):
                if os.path.lexists(path):
                    raise SandboxError(f"{path} exists and is not a sandbox's; move it, or choose another folder")
            return
        if Processes(self.state).pids():
            raise SandboxError(
                f"a sandbox is already running in {self.path}; stop it with: weir sandbox down --dir {self.path}"
            )
        self.env_file.unlink(missing_ok=True)
        shutil.rmtree(self.state)
