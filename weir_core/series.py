"""How the adapter's series are labelled, and how a query finds them."""

import json
import re
from collections.abc import Mapping, Sequence

from weir_core.selectors import check_label_key

MOST_LABELS = 8


def series_label(key: str) -> str:
    """The name on the series of a Kubernetes label. The prefix keeps it off `namespace`, `job` and their like."""
    return "label_" + re.sub(r"[^A-Za-z0-9_]", "_", key)


def check_series_labels(keys: Sequence[str]) -> list[str]:
    """The keys, each once. Raises ValueError."""
    by_name: dict[str, str] = {}
    for key in map(check_label_key, keys):
        if (other := by_name.setdefault(series_label(key), key)) != key:
            raise ValueError(f"{other} and {key} would both be {series_label(key)}; list one of them")
    if len(by_name) > MOST_LABELS:
        raise ValueError(f"list at most {MOST_LABELS} labels, since each is on every series")
    return list(by_name.values())


def selector(metric: str, equal: Mapping[str, str]) -> str:
    pairs = (f"{name}={json.dumps(text, ensure_ascii=False)}" for name, text in equal.items())
    return f"{metric}{{{','.join(pairs)}}}"


def selected(around: str, metric: str, namespace: str = "", equal: Mapping[str, str] | None = None) -> str:
    """PromQL for `metric` in the place of `%s` in `around`, whose `namespace` is always the Autoscaler's.

    Without `honor_labels`, Prometheus moves that one to `exported_namespace`. An empty `namespace` stands for all.
    """
    forms = [{"namespace": namespace, "exported_namespace": ""}, {"exported_namespace": namespace}]
    found = " or ".join(around % selector(metric, {**(equal or {}), **form}) for form in (forms if namespace else [{}]))
    return f'label_replace({found}, "namespace", "$1", "exported_namespace", "(.+)")'
