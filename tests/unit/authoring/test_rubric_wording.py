import pytest

from autograder.authoring.rubric_wording import Reworded, paragraph_digests, updated_rubric


def updated(present, generated, last="Title | 3 points | Rules"):
    """A bar stands for a blank line."""
    present, generated, last = (text.replace(" | ", "\n\n") for text in (present, generated, last))
    return updated_rubric(present, paragraph_digests(last), generated).replace("\n\n", " | ")


@pytest.mark.parametrize(
    ("present", "generated", "expected"),
    [
        ("", "Title | 4 points", "Title | 4 points"),
        ("Title | 3 points | Rules", "Title | 4 points", "Title | 4 points"),
        ("Mine alone", "Title | 3 points | Rules", "Mine alone"),
        (
            "Mine | 3 points | Rules | Too",
            "Title | 4 points | Rules",
            "Mine | 4 points | Rules | Too",
        ),
        (
            "Title | 3 points | Mine",
            "Title | 3 points | Rules | New",
            "Title | 3 points | New | Mine",
        ),
        ("Title | Three | 4 points", "Title | 4 points | Rules", "Title | Three | 4 points"),
    ],
)
def test_the_instructors_paragraphs_stay(present, generated, expected):
    assert updated(present, generated) == expected


def test_a_reworded_paragraph_is_not_left_out_of_date():
    with pytest.raises(Reworded, match=r"^4 points$"):
        updated("Title | Three points | Rules", "Title | 4 points | Rules")
