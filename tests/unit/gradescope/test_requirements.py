from importlib import metadata

import pytest

from autograder.errors import CourseError
from autograder.gradescope.requirements import requirements


def test_libraries_are_pinned_to_the_instructors_versions():
    course = {"suite.py": b"import json\nfrom yaml import load\nfrom autograder import suite"}
    lines = requirements(course, ["ruff"]).splitlines()
    for name in ("numpy", "scipy", "scikit-learn", "pyyaml", "ruff"):
        assert f"{name}=={metadata.version(name)}" in lines
    assert not any("perceptron-autograder" in line for line in lines)
    with pytest.raises(CourseError, match="not installed"):
        requirements({}, ["no-such-library"])
