"""Where things are in Gradescope's /autograder folder. The two scripts know these names too."""

from dataclasses import dataclass
from pathlib import Path

from autograder.layout import Assignment, Course

KIT, COURSE, REFERENCE = "kit/autograder", "course", "reference"
"""Folders of the zip: this package, one assignment's files, and its solved notebook."""


@dataclass(frozen=True)
class Tree:
    source: Path
    """The unpacked zip."""

    @property
    def submission(self) -> Path:
        return self.source.parent / "submission"

    @property
    def results(self) -> Path:
        return self.source.parent / "results" / "results.json"

    @property
    def assignment(self) -> Assignment:
        course = Course(self.source / COURSE)
        (name,) = course.assignment_names()
        return Assignment(course, name)

    def close_to_other_users(self) -> None:
        """The metadata holds the results of the student's earlier attempts, held back or not."""
        metadata = self.source.parent / "submission_metadata.json"
        inside = (self.source, self.source / KIT, self.source / COURSE)
        for path in filter(Path.exists, (*inside, self.results.parent, self.submission, metadata)):
            path.chmod(path.stat().st_mode & 0o700)
