"""Kills a folder's servers when its parent dies, which it sees as the end of its standard input."""

import sys
from pathlib import Path

from weir_cli.sandbox.processes import RELEASE, Processes

if __name__ == "__main__" and sys.stdin.buffer.read() != RELEASE:
    Processes(Path(sys.argv[1])).close()
