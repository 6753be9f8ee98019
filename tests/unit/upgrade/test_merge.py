"""The merge of files, notebooks and settings: `old` is the base, `own` the course's, `new` ours."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import CourseError
from autograder.upgrade.conflicts import FileMerge
from autograder.upgrade.merge_files import merge_files
from autograder.upgrade.merge_settings import merge_settings

TEXT = b"".join(b"line_%d = %d\n" % (n, n) for n in range(12))
OWN, NEW = TEXT.replace(b"= 1\n", b"= 'own'\n"), TEXT.replace(b"= 9\n", b"= 'new'\n")
BOTH = OWN.replace(b"= 9\n", b"= 'new'\n")
A, B, C, NOTEBOOK = "source/a.py", "source/b.py", "source/c.py", "source/n.ipynb"


def merge(old, own, new, choice=None):
    """The merged files, the places of the conflicts, and the notes."""
    merges = []

    def start(path):
        merges.append(FileMerge(path, choice))
        return merges[-1]

    merged = merge_files(old, own, new, start)
    places = [conflict.place for each in merges for conflict in each.conflicts]
    return merged, places, [note for each in merges for note in each.notes]


def on_windows(text):
    return b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    ("own", "new", "expected"),
    [
        ({A: OWN}, {A: NEW}, {A: BOTH}),
        ({A: on_windows(OWN)}, {A: NEW}, {A: on_windows(BOTH)}),
        ({A: OWN.rstrip()}, {A: NEW + b"last = 0\n"}, {A: BOTH + b"last = 0\n"}),
        ({A: OWN + b"# caf\xe9\n"}, {A: NEW}, {A: BOTH + b"# caf\xe9\n"}),
        ({A: TEXT, B: b"own"}, {A: TEXT, C: b"new"}, {A: TEXT, B: b"own", C: b"new"}),
        ({A: on_windows(TEXT)}, {}, {}),
        ({}, {A: TEXT}, {}),
        ({B: OWN}, {A: NEW}, {B: BOTH}),
        ({A: OWN}, {B: NEW}, {B: BOTH}),
        ({B: OWN}, {B: NEW}, {B: BOTH}),
        ({B: OWN}, {C: NEW}, {B: BOTH}),
        ({A: TEXT}, {A: b"\0\r\n"}, {A: b"\0\r\n"}),
    ],
)
def test_files_that_merge(own, new, expected):
    assert merge({A: TEXT}, own, new) == (expected, [], [])
    assert merge({A: TEXT}, expected, new)[:2] == (expected, [])  # As after a killed run.


def test_a_removed_file_stays_out_and_its_missed_fix_is_named():
    merged, conflicts, notes = merge({A: TEXT}, {B: b"unrelated\n"}, {A: NEW})
    assert (merged, conflicts) == ({B: b"unrelated\n"}, [])
    assert "which you removed" in notes[0]


@pytest.mark.parametrize(
    ("own", "new", "place", "kept", "taken"),
    [
        (
            {A: OWN},
            {A: NEW.replace(b"= 1\n", b"= 2\n")},
            "line 2",
            {A: BOTH},
            {A: NEW.replace(b"= 1\n", b"= 2\n")},
        ),
        ({A: OWN}, {}, "", {A: OWN}, {}),
        ({A: b"\0own"}, {A: NEW}, "", {A: b"\0own"}, {A: NEW}),
        ({B: b"own\n"}, {B: b"new\n"}, "line 1", {B: b"own\n"}, {B: b"new\n"}),
        ({A: TEXT, B: b"own\n"}, {B: NEW}, "line 1", {B: b"own\n"}, {B: NEW}),
    ],
)
def test_files_in_conflict(own, new, place, kept, taken):
    assert merge({A: TEXT}, own, new, "own")[:2] == (kept, [place])
    assert merge({A: TEXT}, own, new, "new")[:2] == (taken, [place])


@pytest.mark.parametrize(
    ("form", "are_both_kept"),
    [
        (b"\n\ndef test_%s():\n    pass\n", True),
        (b"import %s\n", True),
        (b'    Mistake(\n        id="%s",\n    ),\n', True),
        (b"\n\ndef test_same():\n    return %s\n", False),
        (b"    total += %s\n", False),
    ],
)
def test_additions_at_one_place(form, are_both_kept):
    merged, conflicts, _ = merge({A: TEXT}, {A: TEXT + form % b"own"}, {A: TEXT + form % b"new"})
    assert (merged[A] == TEXT + form % b"new" + form % b"own") == are_both_kept
    assert bool(conflicts) != are_both_kept


def cell(name, source=None, kind="code", **marks):
    run = {"outputs": [], "execution_count": None} if kind == "code" else {}
    metadata = {"nbgrader": {"grade_id": name, **marks}}
    source = name if source is None else source
    return {"cell_type": kind, "id": name, "source": source, "metadata": metadata} | run


def notebook(*cells, **fields):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5} | fields
    return {NOTEBOOK: json.dumps(document, indent=1).encode()}


def merged_cells(old, own, new, choice=None):
    merged, conflicts, _ = merge(old, own, new, choice)
    cells = json.loads(merged[NOTEBOOK])["cells"]
    return {each["metadata"]["nbgrader"]["grade_id"]: each for each in cells}, conflicts


def after_jupyter(each):
    output = {"output_type": "stream", "name": "stdout", "text": ["1\n"]}
    metadata = each["metadata"] | {"scrolled": True, "tags": []}
    run = {"outputs": [output], "execution_count": 3, "id": f"random-{each['id']}"}
    return each | run | {"metadata": metadata, "source": each["source"].splitlines(keepends=True)}


def test_a_notebook_that_jupyter_saved_and_git_converted():
    old = notebook(cell("both", TEXT.decode()), "same", "dropped", metadata={"kernel": "old"})
    saved = map(after_jupyter, (cell("both", OWN.decode()), cell("same"), cell("dropped")))
    own = notebook(*saved, metadata={"kernel": "own"})
    new = notebook(cell("both", NEW.decode()), "same", metadata={"kernel": "new", "added": 1})
    merged, conflicts, _ = merge(old, {NOTEBOOK: on_windows(own[NOTEBOOK])}, new)
    document = json.loads(merged[NOTEBOOK])
    both, same = document["cells"]
    assert not conflicts and merged[NOTEBOOK].endswith(b"}\r\n")
    assert ("".join(both["source"]), both["outputs"]) == (BOTH.decode().rstrip(), [])
    assert same == after_jupyter(cell("same"))
    assert document["metadata"] == {"kernel": "own", "added": 1}


def test_what_build_generates_is_not_merged():
    def version(name, *more):
        answer = cell("sgd", name, solution=True)
        answer["metadata"]["generated_from_solution"] = name
        check = cell("sgd-check", grade=True, points=len(name))
        return notebook(answer, check, cell("rubric", name, "markdown"), *more)

    cells, conflicts = merged_cells(version("1"), version("own"), version("newer", "added"))
    assert (list(cells), conflicts) == (["sgd", "sgd-check", "rubric", "added"], [])
    assert cells["sgd"]["source"] == ["own"]  # So `build` still sees an edit that was made there.
    cells, _ = merged_cells(version("1"), version("1", "mine"), version("newer"))
    assert cells["sgd"]["source"] == ["newer"]


def test_a_change_of_metadata_alone_arrives():
    tagged = cell("a")
    tagged["metadata"]["needs"] = ["b"]
    cells, _ = merged_cells(notebook("a"), notebook("a"), notebook(tagged))
    assert cells["a"]["metadata"]["needs"] == ["b"]


def test_a_notebook_without_cell_ids_gains_none():
    bare = {key: value for key, value in cell("a").items() if key != "id"}
    cells, _ = merged_cells(notebook("a"), notebook(bare, nbformat_minor=4), notebook("a", "b"))
    assert ["id" in each for each in cells.values()] == [False, False]


@pytest.mark.parametrize(
    ("own", "new", "place"),
    [
        ([cell("a", "own"), "b", "c"], [cell("a", "new"), "b", "c"], "cell a, line 1"),
        ([cell("a", "own"), "b", "c"], ["b", "c"], "cell a"),
        (
            [cell("a", points=3), "b", "c"],
            [cell("a", points=4), "b", "c"],
            "cell a, metadata, nbgrader, points",
        ),
        ("bac", "acb", "the order of the cells"),
    ],
)
def test_cells_in_conflict(own, new, place):
    for choice, winner in (("own", own), ("new", new)):
        cells, conflicts = merged_cells(notebook(*"abc"), notebook(*own), notebook(*new), choice)
        assert conflicts == [place]
        assert [each | {"source": "".join(each["source"])} for each in cells.values()] == [
            cell(each) if isinstance(each, str) else each for each in winner
        ]


def edits(added):
    """The cells a to e, less some, and with some of `added` anywhere among them."""
    return st.permutations("abcde" + added).flatmap(
        lambda places: st.sets(st.sampled_from(places), max_size=3).map(
            lambda gone: [
                name
                for kept in [iter("abcde")]
                for name in (each if each in added else next(kept) for each in places)
                if name not in gone
            ]
        )
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(edits("xy"), edits("XY"))
def test_each_side_keeps_its_additions_removals_and_order(own, new):
    cells, conflicts = merged_cells(notebook(*"abcde"), notebook(*own), notebook(*new))
    removed = set("abcde") - (set(own) & set(new))
    assert not conflicts and set(cells) == {*own, *new} - removed
    for side in (own, new):
        assert [name for name in cells if name in side] == [n for n in side if n in cells]


@pytest.mark.parametrize(
    ("own", "new", "expected"),
    [("axyb", "aXYb", "axyXYb"), ("ba", "aXb", "baX"), ("axb", "ba", "bax")],
)
def test_the_order_of_cells(own, new, expected):
    cells, _ = merged_cells(notebook(*"ab"), notebook(*own), notebook(*new))
    assert "".join(cells) == expected


@pytest.mark.parametrize("content", [b"", b"<<<<<<< HEAD", b"[]", b'{"cells": [1]}'])
def test_a_damaged_notebook_is_named(content):
    with pytest.raises(CourseError, match=r"source/n\.ipynb cannot be read"):
        merge(notebook("a"), {NOTEBOOK: content}, notebook("a", "b"))


@pytest.mark.parametrize(
    "own",
    [
        b"[assignments.quiz.limits]\ncpu_seconds = 2\nmemory_mb = 99 # Mine.\n",
        b'[assignments."quiz"]\nlimits = {"cpu_seconds" = 2.0, "memory_mb" = 99} # Mine.\n',
        on_windows(b"[assignments.quiz.limits]\ncpu_seconds = 2\nmemory_mb = 99 # Mine.\n"),
    ],
)
def test_settings_merge_by_key(own):
    old = {"limits": {"cpu_seconds": 2, "memory_mb": 64}}
    new = {"limits": {"cpu_seconds": 5, "memory_mb": 128}, "accept": {"median": True}}
    file = FileMerge("autograder.toml", "own")
    merged = merge_settings(file, "quiz", old, own, new).decode("utf-8-sig")
    expected = {"limits": {"cpu_seconds": 5, "memory_mb": 99}, "accept": {"median": True}}
    assert tomllib.loads(merged) == {"assignments": {"quiz": expected}} and "# Mine." in merged
    assert [each.place for each in file.conflicts] == ["assignments.quiz.limits.memory_mb"]


def test_settings_that_cannot_be_written_in_place_are_left_to_the_instructor():
    own = b"assignments.quiz.limits.cpu_seconds = 2\nassignments.quiz.limits.memory_mb = 99\n"
    with pytest.raises(CourseError, match=r"assignments\.quiz\.accept\.median = true"):
        merge_settings(FileMerge("autograder.toml"), "quiz", {}, own, {"accept": {"median": True}})
