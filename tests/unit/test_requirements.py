"""The libraries that Gradescope and the container get."""

import json
from importlib import metadata

import pytest

from autograder.errors import CourseError
from autograder.requirements import constraints, libraries, requirements, unpublished


def test_libraries_are_pinned_to_the_instructors_versions():
    course = {"suite.py": b"import json\nfrom yaml import load\nfrom autograder import suite"}
    wanted = libraries(course, ["ruff"])
    lines = requirements(wanted).splitlines()
    for name in ("numpy", "scipy", "scikit-learn", "pyyaml", "ruff"):
        assert f"{name}=={metadata.version(name)}" in lines
    assert not any("perceptron-autograder" in line for line in lines)
    indirect = constraints(wanted).splitlines()
    assert f"joblib=={metadata.version('joblib')}" in indirect
    assert not any(line.startswith("playwright") for line in indirect)
    with pytest.raises(CourseError, match="not installed"):
        libraries({}, ["no-such-library"])


@pytest.mark.parametrize(
    ("origin", "installer", "expected"),
    [
        ("dir_info", "pip", ["own"]),
        ("vcs_info", "uv", ["own"]),
        ("dir_info", "conda", []),
        ("archive_info", "pip", []),
    ],
)
def test_a_library_that_no_index_has(tmp_path, origin, installer, expected):
    (tmp_path / "direct_url.json").write_text(json.dumps({origin: {}}))
    (tmp_path / "INSTALLER").write_text(f"{installer}\n")
    assert unpublished({"own": metadata.PathDistribution(tmp_path)}) == expected
