"""Fetch a server's program, and run it on loopback until the tests end."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from weir_cli.sandbox import conda
from weir_cli.sandbox.cache import DOWNLOAD_TIMEOUT, cached, progress
from weir_cli.sandbox.pki import LOOPBACK, Authority
from weir_cli.sandbox.ports import Ports
from weir_cli.sandbox.processes import Processes, Server

NODE = "nodejs=22"
_NOBODY = 65534
_AS_NOBODY = (
    f"import os, sys; os.setgroups([]); os.setgid({_NOBODY}); os.setuid({_NOBODY}); os.execv(sys.argv[1], sys.argv[1:])"
)


def from_conda(name, *packages):
    """The `bin` folder of pinned packages from conda-forge, like `redis-server==8.2.1`."""
    with ThreadPoolExecutor(1) as pool:  # the download runs an event loop, and the caller may be in one
        return pool.submit(conda.environment, name, packages).result() / "bin"


def from_pypi(name, *requirements):
    """The `bin` folder of a virtual environment of its own."""

    def build(folder):
        progress(f"Downloading {', '.join(requirements)} from PyPI into {folder.parent} (once)")
        _fetch([sys.executable, "-m", "venv", folder])
        _fetch([folder / "bin" / "python", "-m", "pip", "install", "--quiet", *requirements])

    return cached(name, " ".join((sys.base_prefix, sys.version, *requirements)), build) / "bin"


def from_npm(name, *packages):
    """The `node` program, and the `node_modules` folder with pinned packages. No install script is run."""
    programs = from_conda("nodejs", NODE)

    def build(folder):
        progress(f"Downloading {', '.join(packages)} from npm into {folder.parent} (once)")
        env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        if bundle := os.environ.get("NODE_EXTRA_CA_CERTS") or os.environ.get("SSL_CERT_FILE"):
            env["NODE_EXTRA_CA_CERTS"] = bundle
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        _fetch([programs / "npm", "install", "--prefix", folder, *quiet, *packages], env)

    return programs / "node", cached(name, " ".join((NODE, *packages)), build) / "node_modules"


def _fetch(command, env=None):
    done = subprocess.run(
        command, env=os.environ | (env or {}), capture_output=True, text=True, timeout=DOWNLOAD_TIMEOUT
    )
    assert done.returncode == 0, f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"


def listening(port, host="127.0.0.1"):
    """A `ready` check."""

    def check():
        socket.create_connection((host, port), 2).close()
        return True

    return check


class Service:
    """The processes of one kind of server. A subclass implements `start`; the `running` fixture calls it once.

    `ports["name"]` is a free port, the same each time. `processes` can stop, kill, freeze and thaw by name.
    """

    heavy = False
    """Whether it is too large or slow for `make test`. Its tests then run with `--heavy`."""
    unprivileged = False
    """Whether it refuses root. Root then runs it as `nobody`, who needs `reachable` programs."""

    def __init__(self):
        self.directory = Path(tempfile.mkdtemp(prefix=f"weir-{type(self).__name__.lower()}-")).resolve()
        self.processes = Processes(self.directory)
        self.ports = Ports(self.directory)
        self._servers = {}
        self._demoted = self.unprivileged and os.geteuid() == 0

    def __enter__(self):
        self.processes.guard()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.processes.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    def start(self):
        raise NotImplementedError

    def spawn(self, name, command, ready, env=None):
        """Start a server in `directory`, and wait for `ready()`, from which an OSError means "not yet"."""
        self._servers[name] = self._server(name, command, ready, env)
        self.respawn(name)

    def respawn(self, name):
        """Start it again, after `processes.stop` or `processes.kill`."""
        self.processes.start(self._servers[name])

    def run(self, name, command, env=None):
        """Run a set-up step to its end."""
        self.processes.run(self._server(name, command, lambda: True, env))

    def reachable(self, programs):
        """A `bin` folder from above, where the server's user can read it: root's cache is closed to `nobody`."""
        if not self._demoted:
            return programs
        copy = self.directory / "programs" / programs.parent.name
        if not copy.exists():
            shutil.copytree(programs.parent, copy, symlinks=True, copy_function=_link_or_copy)
        return copy / programs.name

    @cached_property
    def authority(self):
        """A CA: `.cert` is its file, and `.issue(name)` makes a client's certificate."""
        return Authority(self.directory / "pki")

    @cached_property
    def certificate(self):
        """The server's own `.cert` and `.key` files, good for localhost, 127.0.0.1 and ::1."""
        return self.authority.issue("server", hosts=LOOPBACK)

    def _server(self, name, command, ready, env):
        command = [str(part) for part in command]
        if self._demoted:
            command = [sys.executable, "-c", _AS_NOBODY, *command]
            for entry in (self.directory, *self.directory.iterdir()):
                if entry.name != "programs":  # hard links into the cache
                    for path in (entry, *(entry.rglob("*") if entry != self.directory else ())):
                        os.lchown(path, _NOBODY, _NOBODY)
        return Server(name, command, ready, {"HOME": str(self.directory), **(env or {})})


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
