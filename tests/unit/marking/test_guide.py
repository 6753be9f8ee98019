"""Marking guides: how they are read, and that the bundled ones are whole."""

import pytest

from autograder.course.basis import Basis
from autograder.errors import CourseError
from autograder.layout import Assignment, Course
from autograder.marking.guide import read_guides
from autograder.rendering.markdown import markdown_html

from support import ROOT, notebooks

GUIDE = """# why

## Model answer

```python
# a comment
```

## Rubric

- [+1.5] Right,
  and clear.
- [-0.5] Vague.
"""


def read(folder, content):
    assignment = Assignment(Course(folder), "quiz")
    assignment.solutions.mkdir(parents=True)
    (assignment.solutions / "marking.md").write_bytes(content)
    return read_guides(assignment)


@pytest.mark.parametrize(
    "content",
    [
        GUIDE.encode(),
        GUIDE.replace("\n", "\r\n").encode("utf-8-sig"),
        GUIDE.replace("+1.5", " 1,5 ").replace("-0.5", "−.5").replace("- [", "* [").encode(),
        GUIDE.replace("# why", "# `why`").replace("Rubric", "RUBRIC:").encode(),
    ],
)
def test_a_guide_as_people_type_it(tmp_path, content):
    guide = read(tmp_path, content)["why"]
    assert "# a comment" in guide.model
    found = [(item.points, item.sentence) for item in guide.items]
    assert found == [(1.5, "Right, and clear."), (-0.5, "Vague.")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GUIDE.replace("[-0.5] ", "").encode(), "'- Vague.' as"),
        (GUIDE.replace("Rubric", "Rubrik").encode(), "Line 9 has the heading 'Rubrik'"),
        (GUIDE.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_faulty_guide_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(CourseError, match=f"solutions/quiz/marking.md.*{cause}"):
        read(tmp_path, content)


@pytest.mark.parametrize("name", Course(ROOT).assignment_names())
def test_every_bundled_question_has_a_whole_guide_that_is_not_released(name):
    assignment, handout = Course(ROOT).assignment(name), notebooks.blank(name)
    guides = read_guides(assignment)
    assert list(guides) == notebooks.written_ids(handout)
    released = b"".join(path.read_bytes() for path in assignment.release.glob("*.*"))
    for question, guide in guides.items():
        points = notebooks.cell(handout, question)["metadata"]["nbgrader"]["points"]
        assert guide.model and guide.advice
        assert (guide.items[0].points, guide.items[-1].points) == (points, 0)
        assert guide.model[:60].encode() not in released
        for text in (guide.model, guide.advice, *(item.sentence for item in guide.items)):
            assert "$" not in markdown_html(text)


def test_editing_a_guide_makes_no_grade_stale(course):
    assignment = Course(course).assignment("neurons")
    before = Basis.of(assignment)
    for name in ("marking.md", "marking.md~"):
        (assignment.solutions / name).write_text(GUIDE)
    after = Basis.of(assignment)
    assert (after.digest, after.fingerprint("")) == (before.digest, before.fingerprint(""))
