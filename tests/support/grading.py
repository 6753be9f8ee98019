"""Grades through a real worker and sandbox, without starting a command for each submission."""

from autograder.intake.upload import Upload
from autograder.replies import Detail

from support import notebooks


class Grader:
    def __init__(self, pool):
        self.pool = pool

    def files(self, files, explain=False):
        detail = Detail.FEEDBACK if explain else Detail.SCORE
        return self.pool.grade(Upload(files), detail=detail).result

    def __call__(self, notebook, explain=False):
        return self.files({"neurons.ipynb": notebooks.as_bytes(notebook)}, explain)

    def cell(self, exercise, source, explain=False):
        """The result of one exercise, in a notebook that is otherwise right."""
        result = self(notebooks.answered(**{exercise: source}), explain)
        assert result.status == "graded", result.notes
        return result.exercises[exercise]
