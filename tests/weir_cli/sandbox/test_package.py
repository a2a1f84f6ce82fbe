"""The wheel is whole: away from the checkout it starts a sandbox, with the chart, the connectors and the servers."""

import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.servers("install")

ROOT = Path(__file__).parents[3]


def test_a_wheel_installed_elsewhere_runs_the_sandbox_and_the_doctor(tmp_path, downloads):
    def call(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=180)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    pip, python = (sys.executable, "-m", "pip"), tmp_path / "venv/bin/python"
    call(*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", "dist", ROOT)
    venv.create(tmp_path / "venv", symlinks=True)
    call(*pip, "--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("dist/*.whl"))
    # The libraries are borrowed. A folder named in a .pth file has its own .pth files ignored, and so the checkout.
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    assert str(ROOT / "weir_cli") not in call(python, "-c", "import weir_cli; print(weir_cli.__file__)")
    weir = tmp_path / "venv/bin/weir"

    try:
        call(weir, "sandbox", "up", "--dir", "sandbox")
        kubeconfig = json.loads((tmp_path / "sandbox/env.json").read_text())["kubeconfig"]
        assert "has all that it needs" in call(weir, "doctor", "--kubeconfig", kubeconfig)
    finally:
        call(weir, "sandbox", "down", "--dir", "sandbox")
    assert len(list(tmp_path.glob("venv/lib/*/site-packages/weir_cli/sandbox/connectors/*.java"))) == 2
