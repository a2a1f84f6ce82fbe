#!/bin/sh
# The build stage of every image: installs Weir into /opt/weir. Takes the extras, like [sources].
set -eu
python3 -m venv /opt/weir
/opt/weir/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source$1"
/opt/weir/bin/pip uninstall --yes pip setuptools
