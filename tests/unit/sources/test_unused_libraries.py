"""A source that is not used costs no memory, and `weir import keda` needs no extra."""

import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PROGRAM = """
import sys
import metrics_adapter.server, weir_cli.main
from metrics_adapter.sources.registry import KEDA_TYPES, load_keda_mapping

def show():
    print(*(getattr(module, "__file__", None) for module in list(sys.modules.values())), sep="\\t")

for kind in KEDA_TYPES:
    load_keda_mapping(kind)
show()
import metrics_adapter.sources.redis.link
show()
"""


def extras_among(files):
    extras = [text for extra, texts in PROJECT["optional-dependencies"].items() if extra != "dev" for text in texts]
    names = {Requirement(text).name for text in extras}
    installed = (found for name in names for found in metadata.distributions(name=name))
    return {found.name for found in installed if files & {str(found.locate_file(path)) for path in found.files}}


def test_the_adapter_and_the_keda_mappings_import_no_extra():
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    at_start, once_used = (set(line.split("\t")) for line in done.stdout.splitlines())

    assert extras_among(at_start) == set()
    assert extras_among(once_used) == {"redis"}
