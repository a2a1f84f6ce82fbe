"""What users have stored with earlier releases.

Each file in tests/stored is named after a release's commit, and has one object a line. Those with a status were read
from the API server while that commit's servers ran. The rest are its examples. Never change a file there: add one.
"""

import json
from pathlib import Path

STORED = [
    json.loads(line)
    for path in sorted((Path(__file__).parents[1] / "stored").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]


def leaves(node, path=()):
    """Every value in a document, by its path."""
    if isinstance(node, dict | list):
        children = node.items() if isinstance(node, dict) else enumerate(node)
        return {at: value for key, child in children for at, value in leaves(child, (*path, key)).items()}
    return {path: node}
