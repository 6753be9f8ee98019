"""The command, on work that is not graded yet."""

import json

from autograder.files import write_tree
from autograder.layout import Course
from autograder.lms.teams import set_teams

from support import corpus, notebooks
from support.lms import write_text


def test_it_lists_copies_in_any_form_but_not_teammates_or_given_sources(run, course, tmp_path):
    first, second, book = [sample for sample in corpus.samples("set_b") if not sample.exercise][:3]
    run.submit("author", first.notebook())
    run.submit("copier", "\n".join(first.cells.values()).encode(), name="work.py")
    for student in ("mate-1", "mate-2"):
        run.submit(student, second.notebook())
    for student in ("reader-1", "reader-2"):
        run.submit(student, book.notebook())
    write_tree(course / "given/neurons", {"textbook.ipynb": book.notebook()})
    run.submit("paster", notebooks.answered())
    run.submit("blank", notebooks.blank())
    run.submit("unreadable", b"{")
    teams = write_text(tmp_path / "teams.csv", "student,team\nmate-1,A\nmate-2,A\n")
    set_teams(Course(course).assignment("neurons"), teams)
    before = (course / "gradebook.db").read_bytes()
    done = run("similar", "neurons", "--json")
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert sorted(line["students"] for line in lines) == [["author", "copier"], ["paster"]]
    assert all(line.keys() == {"students", "why"} for line in lines)
    assert "Compared 7 submission(s)" in done.stderr
    assert (course / "gradebook.db").read_bytes() == before
