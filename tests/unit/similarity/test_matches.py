"""Copies are found among independent answers, and what is common is not."""

import random

import pytest

from autograder.intake.handout import Handout
from autograder.layout import Course
from autograder.similarity.matches import find_matches
from autograder.similarity.submissions import SuiteSubmissions
from autograder.similarity.work import Work

from support import ROOT, copies, corpus, notebooks

STYLES = [sample.cells for sample in corpus.samples("set_a", "set_b") if not sample.exercise]
ESSAY = (
    "Setosa sits far from the other cloud of points, so once the line falls into the gap nothing "
    "is misclassified and the weights freeze. The other two species are mixed together, which "
    "leaves some flower on the wrong side whatever we do, so waiting longer cannot help."
)


@pytest.fixture(scope="module")
def neurons():
    assignment = Course(ROOT).assignment("neurons")
    submissions = SuiteSubmissions(assignment)
    return Handout(assignment), submissions.reader, submissions.reference


@pytest.fixture(scope="module")
def listed(neurons):
    """Who is listed, and why, when these join a class of independent answers."""
    _, reader, reference = neurons
    independent = {f"s{n}": reader.read(cells.items(), {}) for n, cells in enumerate(STYLES)}

    def listed(code=None, written=None):
        works = {name: reader.read(cells.items(), {}) for name, cells in (code or {}).items()}
        works |= {name: reader.read([], {"q": text}) for name, text in (written or {}).items()}
        return {tuple(m.students): m.why for m in find_matches(independent | works, reference)}

    return listed


@pytest.mark.parametrize("disguise", copies.DISGUISES)
def test_a_disguised_copy_is_found_and_nobody_else(listed, disguise):
    rng = random.Random(0)
    for number in (0, 5, 11):
        copy = copies.disguised(STYLES[number]["sgd"], disguise, rng)
        assert list(listed({"copy": {"sgd": copy}})) == [("copy", f"s{number}")]


def test_a_pasted_reference_lists_each_student_alone(listed):
    pasted = copies.disguised(notebooks.solution("sgd"), "renamed", random.Random(0))
    found = listed({name: {"sgd": pasted} for name in "abcdefghijkl"})
    assert found == {(name,): "Close to the reference in sgd." for name in "abcdefghijkl"}


def test_stubs_and_short_answers_are_no_match(listed, neurons):
    stubs = {name: cell.source for name, cell in neurons[0].stubs.items()}
    short = stubs | {"sgd": stubs["sgd"].replace("raise NotImplementedError()", "return 7")}
    assert short != stubs
    assert listed({"a": stubs, "b": stubs, "c": short, "d": short}) == {}


def test_a_ring_is_one_match_and_what_most_have_is_none(listed):
    assert [len(group) for group in listed(dict.fromkeys("abcdef", STYLES[0]))] == [7]
    assert listed({f"copy-{n}": STYLES[0] for n in range(30)}) == {}


def test_a_syntax_error_hides_only_its_own_block(listed):
    broken = f"print('unclosed)\n{STYLES[0]['sgd']}\ndef f(:\n"
    deep = "def f():\n    return " + "1 + " * 2500 + "1"
    assert list(listed({"copy": {"sgd": broken, "adaline": deep}})) == [("copy", "s0")]


def test_written_answers(listed, neurons):
    reworded = ESSAY.upper().replace("FAR", "well away").replace("HELP.", "change that!")
    question = next(iter(neurons[0].questions.values())).source
    other = "The first pair is linearly separable, and the other two species are mixed together."
    texts = {"a": ESSAY, "b": reworded, "c": other, "d": question, "e": question}
    texts |= dict.fromkeys("fg", "They are not separable, so it never stops.")
    assert listed(written=texts) == {("a", "b"): "Much the same words in q."}


def test_rare_mistakes_list_a_pair_and_chance_does_not():
    rng, kinds = random.Random(0), [f"mistake-{n}" for n in range(60)]
    weights = [1 / rank for rank in range(1, 61)]
    made = {f"s{n}": rng.choices(kinds, weights, k=rng.choice([0, 0, 1, 2, 3])) for n in range(300)}
    made |= {"a": ["odd", "odder"], "b": ["odd", "odder"], "c": ["single"], "d": ["single"]}
    works = {student: Work({}, {m: m for m in mistakes}) for student, mistakes in made.items()}
    (match,) = find_matches(works, Work())
    assert (match.students, match.why) == (["a", "b"], "The same rare mistakes: odd, odder.")
