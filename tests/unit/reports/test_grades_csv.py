"""The plain export."""

from autograder.reports.grades_csv import COLUMNS, write_csv

from support.lms import read_table


def test_text_stays_text(tmp_path):
    row = dict(zip(COLUMNS, ["=1+1", "-1+1", "@a", "-1.5", "-"], strict=False))
    write_csv(tmp_path / "out.csv", [row])
    assert read_table(tmp_path / "out.csv")[1][:5] == ["'=1+1", "'-1+1", "'@a", "-1.5", "-"]
