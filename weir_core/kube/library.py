"""The parts of the `kubernetes` package that Weir uses, without the rest.

Its two `__init__` files load everything, down to the synchronous client with requests and oauthlib: 8 MiB more.
Registering the packages without running those leaves every submodule importable.
"""

# ruff: noqa: E402

import sys
from importlib.util import find_spec, module_from_spec

for _name in ("kubernetes", "kubernetes.aio"):
    if _name not in sys.modules and (_spec := find_spec(_name)):
        sys.modules[_name] = module_from_spec(_spec)

from kubernetes.aio import config as kube_config
from kubernetes.aio.client import Configuration
from kubernetes.aio.client.rest import RESTClientObject

__all__ = ["Configuration", "RESTClientObject", "kube_config"]
