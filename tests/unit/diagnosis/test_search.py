"""Naming mistakes, on a tiny rubric. The student's code runs in this process."""

import pytest

from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.search import diagnose
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.harness.code_under_test import ReferenceCode
from autograder.harness.decorators import RubricLine
from autograder.harness.proxy import Side
from autograder.harness.rubric import CaseRun, Rubric
from autograder.suite import Convention, Mistake

SOLUTION = """
def score(x):
    return 2 * x + 1

def label(x):
    return 1 if score(x) >= 1 else -1
"""
SLOPE, BIAS, TIE, ZERO = {"2 * x": "3 * x"}, {"+ 1": "+ 0"}, {">=": ">"}, {"else -1": "else 0"}
UNKNOWN = {"2 * x": "2 * x * x"}


def mistake(name, edit, cost, **options):
    return Mistake(id=name, says="", hint="", edits=[edit], costs=[cost], **options)


VARIATIONS = [
    Convention(id="zero-label", says="", edits=[ZERO], costs=["label"]),
    mistake("slope", SLOPE, "score"),
    mistake("bias", BIAS, "score"),
    mistake("tie", TIE, "label"),
    mistake("float-label", {"1 if": "1.0 if"}, "label", named_by_test=True),
]


def check_score(work, x):
    assert work.score(x) == work.reference.score(x)


def check_label(work, x):
    if isinstance(work.label(x), float):
        work.blame("float-label", "The label is a float.")
    if work.comparable:
        assert work.label(x) == work.reference.label(x)
    else:
        assert work.label(x) in (-1, 1)


def diagnosed(*edits, accept=None, most_mistakes=2, label_test=check_label):
    rubric = Rubric("tiny")
    for name, test, after in (("score", check_score, None), ("label", label_test, "score")):
        line = RubricLine(name, name, {"tiny": 1}, name, after)
        for x in (0, 1, -1, 2):
            rubric.add(CaseRun(line, test, test, {}, {"x": x}))
    answer = SOLUTION
    for ((old, new),) in (edit.items() for edit in edits):
        assert old in answer
        answer = answer.replace(old, new)
    catalogue = Catalogue(Solutions({"tiny": SOLUTION}), "tiny", VARIATIONS, accept or {})
    runner = CaseRunner("tiny", catalogue, ReferenceCode(answer))
    return diagnose(rubric, runner, most_mistakes).findings


def found(*edits, **options):
    """For each finding, the names and the rubric lines that it accounts for."""
    return [([m.id for m in f.mistakes], set(f.lines)) for f in diagnosed(*edits, **options)]


@pytest.mark.parametrize("edits", [[], [{"2 * x": "x + x"}], [ZERO]])
def test_right_work_has_no_finding(edits):
    assert found(*edits) == []


def test_a_mistake_is_named_by_its_behaviour_with_the_first_case_that_shows_it():
    assert found({"2 * x": "x + x + x"}) == [(["slope"], {"score"})]
    assert diagnosed(SLOPE)[0].case.arguments == {"x": 1}


def test_a_mistake_is_named_under_a_convention():
    assert found(TIE, ZERO) == [(["tie"], {"label"})]


def test_a_mistake_that_reaches_a_later_stage_is_found_once():
    assert found(BIAS) == [(["bias"], {"score"})]


def test_mistakes_in_two_stages_are_both_named():
    assert found(SLOPE, TIE) == [(["slope"], {"score"}), (["tie"], {"label"})]


def test_two_mistakes_in_one_stage_are_named_together_if_the_search_may_go_so_far():
    assert found(SLOPE, BIAS) == [(["slope", "bias"], {"score"})]
    assert found(SLOPE, BIAS, most_mistakes=1) == [([], {"score"})]


def test_a_name_must_explain_every_case():
    assert found({"2 * x": "(3 * x if x < 2 else 9)"}) == [([], {"score"})]


def test_after_an_unknown_fault_a_later_stage_loses_only_what_it_shows_itself():
    assert found(UNKNOWN) == [([], {"score"})]
    assert found(UNKNOWN, {"1 if": "7 if"}) == [([], {"score"}), ([], {"label"})]


def test_unknown_faults_that_fail_alike_are_grouped():
    others = {"2 * x": "2 * x**4"}, {"+ 1": "+ 5"}
    first, alike, unlike = (diagnosed(edit)[0].behaviour for edit in (UNKNOWN, *others))
    assert first == alike != unlike


def test_the_course_decides_what_is_accepted():
    assert found(TIE, accept={"tie": True}) == []
    assert found(ZERO, accept={"zero-label": False}) == [(["zero-label"], {"label"})]


def test_a_test_names_a_mistake_once_though_every_case_passes():
    assert found({"1 if": "1.0 if"}) == [(["float-label"], {"label"})]
    assert found({"1 if": "1.0 if"}, accept={"float-label": True}) == []


def test_a_broken_test_is_not_the_students_fault():
    with pytest.raises(KeyError):
        diagnosed(label_test=lambda work, x: {}[x])


def test_a_variant_with_two_mistakes_answers_again_after_it_was_unloaded():
    catalogue = Catalogue(Solutions({"tiny": SOLUTION}), "tiny", VARIATIONS, {})
    code = catalogue.reference(tuple(catalogue.choices(m)[0] for m in VARIATIONS[1:3]))
    assert Side(code).score(1) == 3
    catalogue.forget_objects()
    assert not code.namespace
    assert Side(code).score(2) == 6
