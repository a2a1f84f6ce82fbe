#!/bin/sh
# The build stage of every image: installs Weir into /opt/weir, with only what that image runs.
# Takes the extras, like [sources], and then `forecast` for the image of the forecast jobs.
set -eu
python3 -m venv /opt/weir
/opt/weir/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source$1"
/opt/weir/bin/pip uninstall --yes pip setuptools
cd /opt/weir/lib/python3.*/site-packages/weir_cli
rm -r chart demo sandbox seeing dashboards.py generate.py commands/demo.py commands/sandbox.py commands/seeing.py
rm -r importing validate commands/importing.py commands/validate.py
if [ "${2-}" != forecast ]; then
    rm -r forecast simulate commands/forecast.py commands/simulate.py
fi
rm /opt/weir/bin/kubectl*
find . -name __pycache__ -prune -exec rm -r {} +
/opt/weir/bin/python -m compileall -q .
