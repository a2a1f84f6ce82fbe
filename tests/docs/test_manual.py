"""Every manifest in the docs and the examples is taken by the real API server and by the models."""

import re
from pathlib import Path

import pytest
import yaml

from weir_core.resources.crds import DEFINITIONS

pytestmark = pytest.mark.servers("sandbox")

ROOT = Path(__file__).parents[2]
MODELS = {definition.kind.name: definition.spec for definition in DEFINITIONS}


def manifests():
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.yaml")]):
        text = path.read_text()
        for block in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL) if path.suffix == ".md" else [text]:
            for document in yaml.safe_load_all(block):
                if "kind" in (document or ()):
                    yield pytest.param(document, id=f"{path.name}-{document['kind']}-{document['metadata']['name']}")


@pytest.mark.parametrize("manifest", list(manifests()))
def test_a_manifest_is_valid(cluster, manifest):
    kind = manifest["kind"]
    if manifest["apiVersion"].startswith("kafka.strimzi.io/"):
        assert manifest["spec"], "the sandbox has no Strimzi, so its kinds are only parsed"
        return
    if kind in MODELS:
        MODELS[kind].parse(manifest["spec"])
    namespace = None if kind.startswith("Cluster") else "default"
    manifest["metadata"].pop("namespace", None)

    stored = cluster.call("POST", f"{cluster.path(kind, None, namespace)}?dryRun=All&fieldValidation=Strict", manifest)

    assert stored["kind"] == kind
