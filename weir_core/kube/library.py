"""The asynchronous half of the `kubernetes` package, without the other.

That package's `__init__` also loads its synchronous client, with requests and oauthlib: 6 MiB that nothing here uses.
Registering the package without running it leaves every submodule importable.
"""

import sys
from importlib.util import find_spec, module_from_spec

if "kubernetes" not in sys.modules and (_spec := find_spec("kubernetes")):
    sys.modules["kubernetes"] = module_from_spec(_spec)

from kubernetes.aio import config as kube_config
from kubernetes.aio.client import Configuration
from kubernetes.aio.client.rest import RESTClientObject

__all__ = ["Configuration", "RESTClientObject", "kube_config"]
