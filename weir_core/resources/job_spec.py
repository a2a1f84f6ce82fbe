"""A Job's spec against the Kubernetes client's models. The API server would drop a misspelt field in silence."""

import re
from functools import cache
from typing import Any

from weir_core.located import Fault
from weir_core.resources.outlines import Schema
from weir_core.resources.shapes import Shape

_TYPES = {"int": "integer", "bool": "boolean", "str": "string"}
_QUANTITIES = ("divisor", "sizeLimit")
"""The client calls them text, but they may be numbers."""


def job_spec_faults(spec: Any) -> list[Fault]:
    """Their paths are within `spec`."""
    shape = Shape(schema := _schema("V1JobSpec"))
    shape.read(spec, schema)
    return shape.faults


@cache
def _schema(name: str) -> Schema:
    from weir_core.kube.library import kube_models  # slow, and only files with Jobs need it

    if listed := re.fullmatch(r"[Ll]ist\[(.*)\]", name):
        return {"type": "array", "items": _schema(listed[1])}
    if not name.startswith("V1"):
        return {"type": _TYPES[name]} if name in _TYPES else {}
    model = getattr(kube_models, name)
    fields = {model.attribute_map[field]: kind for field, kind in model.openapi_types.items()}
    return {"type": "object", "properties": {k: {} if k in _QUANTITIES else _schema(v) for k, v in fields.items()}}
