"""Reading autograder.toml."""

import pytest

from autograder.errors import CourseError
from autograder.settings import read_settings


def test_a_quoted_format(tmp_path):
    (tmp_path / "autograder.toml").write_text('format = "1"')
    with pytest.raises(CourseError, match="Write it as 1, without quotes"):
        read_settings(tmp_path)
