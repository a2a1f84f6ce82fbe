"""Programs from conda-forge, installed with py-rattler."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

from weir_cli.sandbox.cache import DOWNLOAD_TIMEOUT, cache_directory, cached, progress
from weir_cli.sandbox.errors import SandboxError


def environment(name: str, packages: Sequence[str]) -> Path:
    """The prefix that holds `packages`."""

    def build(prefix: Path) -> None:
        wanted = ", ".join(package.replace("==", " ") for package in packages)
        progress(f"Downloading {wanted} from conda-forge into {prefix.parent} (once)")
        try:
            asyncio.run(asyncio.wait_for(_install(packages, prefix), DOWNLOAD_TIMEOUT))
        except ImportError as error:
            raise SandboxError("the sandbox needs py-rattler: pip install 'weir-autoscaler[sandbox]'") from error
        except Exception as error:  # rattler's errors share no base class
            raise SandboxError(f"could not install {wanted} from conda-forge: {str(error) or 'timed out'}") from error

    return cached(name, " ".join(packages), build)


async def _install(packages: Sequence[str], prefix: Path) -> None:
    import rattler

    downloads, bars = cache_directory() / "downloads", sys.stderr.isatty()
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", show_progress=bars),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    progress(f"  {len(records)} packages, {sum(record.size or 0 for record in records) / 1e6:.0f} MB")
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=bars)
