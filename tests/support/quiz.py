"""A course with one small assignment, which builds and grades in a second or two.

`quiz` has the starter exercise `warmup` (1 + 2 points) and the question `written-why` (2 points).
"""

import json
import re
import shutil

from autograder.authoring.build import build
from autograder.authoring.init_course import create_course
from autograder.authoring.new_assignment import create_assignment
from autograder.files import write_tree
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Assignment, Course

from support import notebooks

CODE = {
    "right": "def solve_warmup(values):\n    return values - values.mean()",
    "median": "def solve_warmup(values):\n    return values - np.median(values)",
    "nothing": "def solve_warmup(values):\n    return None",
}
NEEDS_A_PACKAGE = """from absent_package import mean
def solve_warmup(values):
    return values - mean(values)"""
QUESTION = {"schema_version": 3, "grade": True, "solution": True, "locked": False, "task": False}


def create(folder):
    course = create_course(folder)
    for name in course.assignment_names():
        for place in ("source", "release", "solutions", "tests/hidden"):
            shutil.rmtree(course.root / place / name)
    (course.root / "autograder.toml").write_text("format = 1\n")
    quiz = Assignment(Course(course.root), "quiz")
    create_assignment(quiz, None)
    name_the_median(quiz.solutions / "warmup_mistakes.py")
    add_question(quiz.source / "quiz.ipynb")
    build(quiz)
    return course.root


def name_the_median(path):
    """The starter's mistake is commented out."""
    path.write_text(re.sub(r"(?m)^# ?", "", path.read_text()))


def add_question(path):
    notebook = json.loads(path.read_bytes())
    locked = QUESTION | {"grade": False, "solution": False, "locked": True}
    notebook["cells"] += [
        {"cell_type": "markdown", "id": name, "source": text, "metadata": {"nbgrader": kind}}
        for name, text, kind in (
            ("question", "Why centre the values?", locked | {"grade_id": "question"}),
            ("written-why", "A model answer.", QUESTION | {"grade_id": "written-why", "points": 2}),
        )
    ]
    path.write_text(json.dumps(notebook))


def find(root):
    """A new object, which reads the settings afresh as each command does."""
    return Course(root).assignment("quiz")


def work(root, code="right", written="A synthetic answer."):
    notebook = json.loads((root / "release/quiz/quiz.ipynb").read_bytes())
    notebooks.cell(notebook, "warmup")["source"] = CODE.get(code, code)
    if written:
        notebooks.cell(notebook, "written-why")["source"] = written
    return {"quiz.ipynb": notebooks.as_bytes(notebook)}


def submit(root, student, *answers):
    write_tree(root / "submitted" / student / "quiz", work(root, *answers))


def mark(root, student, cell, points, extra_credit=None):
    """As the formgrader saves a mark."""
    with open_gradebook(Course(root)) as gradebook:
        grade = gradebook.find_grade(cell, "quiz", "quiz", student)
        grade.manual_score, grade.extra_credit = points, extra_credit
        grade.needs_manual_grade = points is None and grade.auto_score is None
        gradebook.db.commit()


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count == 1
    path.write_text(text)


def set_test_points(root, points):
    edit(root / "tests/hidden/quiz/test_warmup.py", r"warmup=\d+\)\n@", f"warmup={points})\n@")


def set_question_points(root, points):
    path = root / "source/quiz/quiz.ipynb"
    notebook = json.loads(path.read_bytes())
    notebooks.cell(notebook, "written-why")["metadata"]["nbgrader"]["points"] = points
    path.write_text(json.dumps(notebook))


def accept_median(root, accepted=True):
    settings = f"[assignments.quiz.accept]\nmedian = {str(accepted).lower()}\n"
    (root / "autograder.toml").write_text(settings)
