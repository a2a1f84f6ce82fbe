"""Kubernetes manifests as YAML."""

import json
from typing import Any

import yaml


def dump_yaml(document: object) -> str:
    # The trip through JSON unshares repeated parts, which would otherwise come out as anchors.
    return yaml.safe_dump(json.loads(json.dumps(document)), sort_keys=False, allow_unicode=True, width=120)


def load_yaml(text: str) -> Any:
    return yaml.safe_load(text)
