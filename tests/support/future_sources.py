"""A program that prints the CRDs as they would be with thirty more sources, which are copies of today's in turn."""

PROJECTED = """
import itertools, json, pathlib, tempfile
import weir_core.sources

today = sorted(pathlib.Path(weir_core.sources.__path__[0]).glob("*.py"))
texts = [text for path in today if "system=" in (text := path.read_text()) and "system=None" not in text]
with tempfile.TemporaryDirectory() as folder:
    for number, text in zip(range(30), itertools.cycle(texts)):
        pathlib.Path(folder, f"future{number}.py").write_text(text)
    weir_core.sources.__path__.append(folder)
    from weir_core.resources.crds import DEFINITIONS, custom_resource_definition

    print(json.dumps([custom_resource_definition(each) for each in DEFINITIONS]))
"""
