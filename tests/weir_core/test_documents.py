"""Users' YAML is read as Kubernetes' tools read it, and what cannot be read is refused by its line."""

import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from weir_core import documents
from weir_core.documents import MAX_BYTES, FileError, dump_yaml, read_documents, read_embedded, suggest

quick = settings(max_examples=25, derandomize=True, deadline=None, database=None)
TEXT = st.text("aé😀 :#-'\"\n\t01.e", max_size=6) | st.sampled_from(["y", "No", "1e3", "0o7", "1:30", "<<", "~"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | st.just(0.5) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.fixture(params=[documents._LOADER, yaml.SafeLoader], ids=["libyaml", "python"])
def _each_parser(request, monkeypatch):
    monkeypatch.setattr(documents, "_LOADER", request.param)


def values(data):
    return [document.value for document in read_documents(data.encode() if isinstance(data, str) else data, "f")]


@pytest.mark.usefixtures("_each_parser")
def test_scalars_mean_what_they_do_to_kubernetes():
    text = "[2024-01-01, 1:30, 1e3, 3.0, 0.5, 010, 0x1f, 1_000, y, Off, '1', !!str 2, =, ~, {1: a, on: b}]"
    meant = ["2024-01-01", "1:30", 1000, 3, 0.5, 8, 31, 1000, True, False, "1", "2", "=", None, {"1": "a", "true": "b"}]

    assert json.dumps(values(text)) == json.dumps([meant])


def test_merged_keys_are_copies_and_keep_their_lines():
    (document,) = read_documents(b"---\n---\nbase: &b\n  a: [1]\n  c: 2\nown:\n  <<: *b\n  c: 3\n", "f")

    assert document.value["own"] == {"a": [1], "c": 3}
    assert document.value["own"]["a"] is not document.value["base"]["a"]
    assert [document.line_of(["own", key, 0]) for key in ("a", "c", "absent")] == [4, 8, 6]
    assert document.at(["own"]).line_of(["c"]) == 8


def test_a_block_of_text_is_read_with_the_lines_of_its_file():
    (document,) = read_documents(b"a: 1\nb: |\n\n  c: 1\n  d: 2\ne: 'c: 1'\n", "f")

    assert read_embedded(document.at(["b"]))[0].line_of(["d"]) == 5
    assert read_embedded(document.at(["e"]))[0].line_of(["c"]) == 6


@quick
@given(st.lists(st.dictionaries(TEXT, VALUES, max_size=3), min_size=1, max_size=2))
def test_an_untidy_form_gives_the_same_values(wanted):
    clean = "---\n".join(map(dump_yaml, wanted))
    forms = [
        clean,
        clean.replace("\n", "\r\n").encode("utf-16"),
        "".join(f"\ufeff--- # a comment\n---\n{dump_yaml(value)}" for value in wanted) + "---\n# the end",
        "\n".join(json.dumps(value, indent="\t") for value in wanted).encode("utf-8-sig"),
    ]

    assert [values(form) for form in forms] == [wanted] * len(forms)


REFUSED = {
    "duplicate": ("hunter2: 1\nb: 2\nhunter2: 3", "f:3: repeats the key of line 1"),
    "tab": ("a:\n\tb: hunter2", "f:2: is indented with a tab"),
    "no-break space": ("a:\xa0hunter2\nb: 1", "f:2: has a no-break space"),
    "open quote": ("a: 'hunter2\nb: 1", "starts on line 1"),
    "stray colon": ("a: 1\nb: hunter2: c", "f:2: is not valid YAML"),
    "tag": ("a: !hunter2!x b", "f:1: is not valid YAML"),
    "alias": ("a: 1\nb: *hunter2", "f:2: an alias names no"),
    "cycle": ("a: &hunter2 [*hunter2]", "f:1: an alias names no"),
    "template": ("a: {{ hunter2 }}", "f:1: a key must be text"),
    "merge": ("<<: hunter2", "f:1: << takes a mapping"),
    "infinity": ("a: .inf", "f:1: Kubernetes takes no infinite"),
    "binary": (b"hunter2\n\x89PNG", "f:2: is not UTF-8"),
    "control": ("hunter2\n\0", "f:2: holds a control character"),
    "bomb": (BOMB, "aliases expand"),
    "deep": ("- " * 100_000, "nest"),
    "large": (b" " * (MAX_BYTES + 1), "f: is larger than 16 MiB"),
}


@pytest.mark.usefixtures("_each_parser")
@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_without_being_quoted(text, message):
    with pytest.raises(FileError) as refused:
        values(text)

    assert message in refused.value.message
    assert "hunter2" not in refused.value.message


@quick
@given(st.lists(st.sampled_from([*"a1:-[]{},\"'|>?#%\n\t \\", "&a ", "*a", "<<: ", "!!binary ", "!!int ", "---\n"])))
def test_any_text_is_json_data_or_refused(pieces):
    with suppress(FileError):
        found = values("".join(pieces))
        assert json.loads(json.dumps(found, allow_nan=False)) == found


@pytest.mark.parametrize(("word", "meant"), [("max_replicas", "maxReplicas"), ("singals", "signals"), ("zone", "")])
def test_a_near_word_is_suggested(word, meant):
    assert suggest(word, ["minReplicas", "maxReplicas", "signals"]) == meant
