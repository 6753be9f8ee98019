"""What the kit needs of nbgrader beyond its documented interfaces."""

from datetime import datetime

import pytest
from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeCollect

EXCHANGE = "nbgrader has changed: mend autograder/course/exchange.py."
HOOKS = "nbgrader has changed: mend autograder/nbgrader_hooks.py."


@pytest.fixture
def coursedir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CourseDirectory(root=str(tmp_path), course_id="course", assignment_id="quiz")


def test_collect_passes_every_version_through_path_to_record(coursedir, tmp_path):
    assert hasattr(ExchangeCollect, "_path_to_record"), EXCHANGE
    names = [f"a+quiz+2020-03-0{day} 00:00:00 UTC+random" for day in (1, 2)]
    for name in names:
        (tmp_path / "exchange/course/inbound" / name).mkdir(parents=True)
    records = {}

    class Watched(ExchangeCollect):
        def _path_to_record(self, path):
            record = super()._path_to_record(path)
            records[record["filename"]] = record
            return record

    collect = Watched(coursedir=coursedir, root=str(tmp_path / "exchange"))
    collect.init_src()
    assert sorted(records) == names, EXCHANGE
    newest = {"username": "a", "filename": names[1], "timestamp": datetime(2020, 3, 2)}
    assert collect.src_records == [newest], EXCHANGE


@pytest.mark.parametrize(
    ("kind", "step"), [(Autograde, "submitted"), (GenerateFeedback, "autograded")]
)
def test_an_exporter_can_take_over_its_converters_loop(coursedir, tmp_path, kind, step):
    assert hasattr(kind, "convert_notebooks"), HOOKS
    folder = tmp_path / step / "a/quiz"
    folder.mkdir(parents=True)
    (folder / "quiz.ipynb").write_text("nbgrader would fail on this.")
    taken = []

    class Exporter(NotebookExporter):
        def __init__(self, **traits):
            super().__init__(**traits)
            converter, usual_loop = self.parent, self.parent.convert_notebooks

            def convert_notebooks():
                assert isinstance(getattr(converter, "assignments", None), dict), HOOKS
                taken.extend(converter.assignments)
                converter.assignments.clear()
                usual_loop()

            converter.convert_notebooks = convert_notebooks

    converter = kind(coursedir=coursedir)
    converter.exporter_class = Exporter
    converter.start()
    assert taken == [str(folder)], HOOKS
