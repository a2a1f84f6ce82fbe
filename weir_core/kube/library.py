"""The parts of the `kubernetes` package that Weir uses."""

from kubernetes.aio import client as kube_models
from kubernetes.aio import config as kube_config
from kubernetes.aio.client import Configuration
from kubernetes.aio.client.rest import RESTClientObject

__all__ = ["Configuration", "RESTClientObject", "kube_config", "kube_models"]
