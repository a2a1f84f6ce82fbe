"""The folder that holds downloaded programs."""

import fcntl
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from weir_cli.sandbox.errors import SandboxError

DOWNLOAD_TIMEOUT = 1800.0


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def cache_directory() -> Path:
    if chosen := os.environ.get("WEIR_CACHE_DIR"):
        return Path(chosen).expanduser().resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "weir"


def cached(name: str, recipe: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills, built once for each `recipe`.

    It is built in place, because conda packages record their own path. A marker written last tells a finished folder
    from an interrupted one, and a lock makes a second process wait for the first.
    """
    folder = cache_directory() / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
    marker = folder / ".complete"
    if marker.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = folder.with_name(f"{folder.name}.lock").open("w")
    except OSError as error:
        raise SandboxError(f"cannot write to the cache ({error}); set WEIR_CACHE_DIR to another folder") from error
    with lock:
        _acquire(lock.fileno(), name)
        if not marker.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            marker.touch()
    return folder


def _acquire(descriptor: int, name: str) -> None:
    deadline, announced = time.monotonic() + DOWNLOAD_TIMEOUT, False
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not announced:
                progress(f"Waiting for another process that is downloading {name}")
            announced = True
            time.sleep(0.5)
        else:
            return
    raise SandboxError(f"gave up waiting for another process that is downloading {name}")
