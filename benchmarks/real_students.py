"""How many real students' wrong programs get a repair: `python -m benchmarks.real_students --help`.

The programs are `data.zip` of githubhuyang/refactory, collected and labelled by Hu, Ahmed,
Mechtaev, Leong and Roychoudhury (ASE 2019). Each question becomes an assignment with only its
reference and its tests.
"""

import ast
import statistics
import tempfile
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

import typer

from autograder.authoring.build import build
from autograder.authoring.init_course import create_course
from autograder.authoring.new_assignment import create_assignment
from autograder.intake.upload import Upload
from autograder.layout import Assignment
from autograder.workers.start import Options, start_workers

from benchmarks.slips import graded_and_timed

TEST = '''
@points(answer=1)
@pytest.mark.parametrize(("arguments", "expected"), {cases!r})
def test_{name}(work, arguments, expected):
    """`{name}` gives the expected values"""
    assert work.{name}(*arguments) == expected
'''
CHECKS = (
    "from selfcheck import self_check\n\n\n@self_check('answer')\ndef defined(work):\n    pass\n"
)


def make_assignment(course, question):
    assignment = Assignment(course, question.name)
    create_assignment(assignment, "answer")
    (assignment.solutions / "answer_mistakes.py").unlink()
    given = "".join(path.read_text() for path in question.glob("code/global.py"))
    constants = {node.targets[0].id: ast.literal_eval(node.value) for node in ast.parse(given).body}
    solution, cases = "", defaultdict(list)
    for function in ast.parse(next(question.glob("code/reference/*.py")).read_text()).body:
        head, _, body = ast.unparse(function).partition("\n")
        solution += f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION\n\n\n"
    for path in sorted(question.glob("ans/input_*.txt")):
        call = ast.parse(path.read_text().strip(), mode="eval").body
        arguments = [
            constants[each.id] if isinstance(each, ast.Name) else ast.literal_eval(each)
            for each in call.args
        ]
        expected = path.with_name(path.name.replace("input", "output")).read_text().strip()
        cases[call.func.id].append((arguments, ast.literal_eval(expected)))
    tests = "".join(TEST.format(name=name, cases=cases[name]) for name in cases)
    (assignment.solutions / "answer.py").write_text(solution)
    (assignment.suite / "test_answer.py").write_text(
        f"import pytest\n\nfrom autograder.suite import points\n{tests}"
    )
    (assignment.source / "checks.py").write_text(CHECKS)
    build(assignment)
    return assignment, given


def measure(assignment, given, programs):
    counts, costs = Counter(), []
    with start_workers(assignment, Options(), 1) as pool:
        for path in programs:
            result, seconds = graded_and_timed(
                pool, {"answer.py": (given + path.read_text()).encode()}
            )
            answer = result.exercises.get("answer")
            counts["programs"] += 1
            counts["lose points"] += not answer or answer.score < answer.max_score
            counts["held"] += result.status == "held"
            counts["get a line"] += bool(answer and any(fault.slips for fault in answer.faults))
            for cell in answer.repair if answer else ():
                mended = pool.grade(Upload({"answer.py": cell.source.encode()})).result
                counts["get a repair that passes every test"] += mended.score == mended.max_score
            costs.append(seconds)
    return counts, costs


def main(
    data: Path,
    first: int = typer.Option(1, help="The number of the first program to take."),
    every: int = typer.Option(2, help="Take one in so many."),
):
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(data) as archive:
        archive.extractall(scratch)
        course = create_course(Path(scratch, "course"))
        for question in sorted(Path(scratch).glob("data/question_*")):
            assignment, given = make_assignment(course, question)
            for kind, step in (("correct", 5 * every), ("wrong", every)):
                programs = sorted(question.glob(f"code/{kind}/*.py"))[first - 1 :: step]
                counts, costs = measure(assignment, given, programs)
                print(question.name, kind, dict(counts), flush=True)
                print(f"  CPU s: median {statistics.median(costs):.2f}, most {max(costs):.2f}")


if __name__ == "__main__":
    typer.run(main)
