"""Servers that conda-forge does not have."""

import shutil
import subprocess
from pathlib import Path

from weir_cli.sandbox.cache import DOWNLOAD_TIMEOUT, cached, progress


def from_debian(name, package=None):
    """The program of this name: the machine's, or else that of Debian's package, unpacked into the cache."""

    def build(folder):
        assert shutil.which("apt-get"), f"these tests need {name} on the PATH, or apt-get to fetch it"
        progress(f"Downloading {name} with apt-get into {folder.parent} (once)")
        # Lists of its own: the system's may be empty or old, and only root may update them.
        (folder / "apt/partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={folder}/apt", "-o", f"Dir::Cache={folder}/apt"]
        subprocess.run([*apt, "update"], timeout=DOWNLOAD_TIMEOUT)  # some other repository may fail
        apt += ["-o", "Debug::NoLocking=1", "-o", f"Dir::Cache::Archives={folder}/apt"]
        fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends", package or name]
        subprocess.run([*apt, *fetch], check=True, timeout=DOWNLOAD_TIMEOUT)
        for archive in (folder / "apt").glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", archive, folder], check=True, timeout=60)
        shutil.rmtree(folder / "apt")

    found = shutil.which(name)
    return Path(found) if found else next(cached(name, name, build).glob(f"usr/*bin/{name}"))
