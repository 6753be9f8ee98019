"""NaN, infinities, huge values and odd shapes are the student's fault, never the grader's."""

import pytest

from autograder.layout import Course
from autograder.workers.start import Options, start_workers

from support import ROOT, notebooks
from support.grading import Grader
from support.odd_numbers import ODDITIES, spoilt
from support.sampling import one_in

NAMES = Course(ROOT).assignment_names()


def test_nan_in_the_order_probe_costs_the_shuffle(grader):
    record = "self.losses_.append(loss)\n"
    odd = "if self.shuffle and 1e-9 < self.eta < 1e-5:\n            self.w_ *= np.nan\n"
    result = grader.cell("sgd", notebooks.edited("sgd", record, f"{record}        {odd}"))
    assert [line.id for line in result.lines if not line.score] == ["shuffle"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_odd_results_get_a_score(name):
    assignment, scores = Course(ROOT).assignment(name), []
    with start_workers(assignment, Options(), 1) as pool:
        seeds = range(len(ODDITIES), 2 * len(ODDITIES))
        for seed in one_in(len(NAMES), seeds, first=NAMES.index(name)):
            notebook = notebooks.blank(name)
            for exercise in pool.outline.points:
                source = spoilt(assignment.solution_text(exercise), seed)
                notebooks.cell(notebook, exercise)["source"] = source
            files = {assignment.notebook_name: notebooks.as_bytes(notebook)}
            result = Grader(pool).files(files, explain=True)
            assert (result.status, result.notes) == ("graded", []), seed
            scores.append(result.score / result.max_score)
    assert 0.2 < sum(scores) / len(scores) < 0.9
