"""Running the installed commands, as a user would."""

import os
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent


def environment(sandbox):
    path = os.pathsep.join([str(BIN), sandbox.env["bin"], os.defpath])
    return {"PATH": path, "LANG": "C.UTF-8"} | sandbox.weir.helm_environment()


def run(sandbox, *command, code=0, **variables):
    """Returns standard output if it exits with 0, else that and standard error."""
    result = subprocess.run(command, env=environment(sandbox) | variables, capture_output=True, text=True, timeout=120)
    assert result.returncode == code, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return result.stdout + (result.stderr if code else "")
