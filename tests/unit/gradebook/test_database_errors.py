"""A database's failures become sentences."""

import resource

import pytest

from autograder.errors import CourseError
from autograder.gradebook.register_cells import open_gradebook
from autograder.layout import Course


def test_a_gradebook_that_cannot_grow_shows_no_sql(course):
    """nbgrader passes this failure on as an InvalidEntry that quotes the statement."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    size = (course / "gradebook.db").stat().st_size
    with pytest.raises(CourseError, match=r"cannot be used: .*disk") as caught:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
            with open_gradebook(Course(course)) as gradebook:
                gradebook.add_student("synthetic", last_name="x" * size)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "SQL" not in str(caught.value)


def test_a_gradebook_that_is_no_database(course):
    (course / "gradebook.db").write_text("text " * 100)
    with pytest.raises(CourseError, match="not a database"), open_gradebook(Course(course)):
        pass
