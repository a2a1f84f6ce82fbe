"""The objects in the files, directories and standard input that a command is given."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from weir_core.documents import MAX_BYTES, FileError, Located, read_documents
from weir_core.errors import InvalidError
from weir_core.located import Place

STANDARD_INPUT = "<stdin>"
SUFFIXES = (".yaml", ".yml", ".json")


def read_manifests(arguments: Sequence[str]) -> Iterator[Located | InvalidError]:
    """Each document that is a mapping, with lists flattened, and a FileError for each file that cannot be read."""
    seen: set[str] = set()
    for argument in arguments:
        for name in _files(argument):
            if isinstance(name, FileError):
                yield name
            elif (real := name if name == "-" else os.path.realpath(name)) not in seen:
                seen.add(real)
                try:
                    documents = _read(name)
                except FileError as error:
                    yield error
                else:
                    yield from (found for document in documents for found in _objects(document))


def _files(argument: str) -> Iterator[str | FileError]:
    if argument == "-" or not os.path.isdir(argument):  # noqa: PTH112 (Path's raises for a name that is too long)
        yield argument
        return
    refused: list[OSError] = []
    found: list[Path] = []
    for folder, folders, names in os.walk(argument, onerror=refused.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if name.lower().endswith(SUFFIXES) and not name.startswith(".")]
    yield from (_unreadable(error.filename, error) for error in refused)
    yield from (str(path) for path in sorted(found) if not path.is_fifo())


def _read(name: str) -> list[Located]:
    try:
        if name == "-":
            return read_documents(sys.stdin.buffer.read(MAX_BYTES + 1), STANDARD_INPUT)
        with Path(name).open("rb") as file:
            return read_documents(file.read(MAX_BYTES + 1), name)
    except OSError as error:
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: OSError) -> FileError:
    return FileError(name, 0, f"cannot be read: {(error.strerror or 'input error').lower()}")


def _objects(document: Located) -> Iterator[Located | FileError]:
    value = document.value
    if isinstance(value, list):  # what `jq .items` prints; other lists are patches and the like
        for index in range(len(value)):
            if isinstance(value[index], dict) and "kind" in value[index]:
                yield from _objects(document.at([index]))
    elif not isinstance(value, dict):
        yield FileError(document.source, document.line_of(), "is not a manifest: a mapping was expected")
    elif str(kind := value.get("kind")).endswith("List") and isinstance(value.get("items", 0), list | None):
        # The API server leaves the kind out of the items of a typed list.
        implied = {"apiVersion": value.get("apiVersion"), "kind": str(kind)[:-4]} if kind != "List" else {}
        for index in range(len(value["items"] or ())):
            item = document.at(["items", index])
            if isinstance(item.value, dict):
                parts: dict[str | int, Place] = {key: Place(item.place.line) for key in implied}
                parts.update(item.place.parts or {})
                item = Located(implied | item.value, item.source, Place(item.place.line, parts))
            if item.value is not None:
                yield from _objects(item)
    else:
        yield document
