"""Reads and changes the marks of one question.

nbgrader's own score and comment are the record. Beside them is kept which items gave the score,
and that counts only while they still give it: a mark changed in the formgrader is left alone.
"""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.errors import CourseError
from autograder.files import digest
from autograder.gradebook.book import Book
from autograder.gradebook.marked_cells import rows_of
from autograder.gradebook.records import RecordKind
from autograder.marking.questions import Question
from autograder.marking.rubric import Item, Mark, Rubric

Marker = Annotated[str, Meta(max_length=80)]
RUBRICS = RecordKind("rubric", list[Item])
"""By question. Until one is stored, the guide's items stand in."""


class Given(Struct):
    """How a score was given."""

    items: tuple[str, ...]
    adjustment: float | None
    by: str


class Standing(Struct, omit_defaults=True):
    """An answer's mark as it is now."""

    mark: Mark
    by: str = ""
    automatic: float | None = None
    extra_credit: float = 0.0


class Change(Struct):
    answer: str
    """The submission's random id."""
    version: str
    """Of the answer that the marker read."""
    seen: Mark
    """The mark that the marker meant to replace."""
    mark: Mark


class Outcome(StrEnum):
    SAVED = "saved"
    ALREADY = "already"
    CONFLICT = "conflict"
    CHANGED = "changed"
    GONE = "gone"
    INVALID = "invalid"


def version(question: Question, answer_digest: str) -> str:
    """A mark is for one answer, on one scale."""
    return digest(answer_digest, str(question.cell.max_score))[:16]


class Marks:
    """As they were when it was made. To change them, make it under the course's lock."""

    def __init__(self, book: Book, question: Question, only: Collection[str] | None = None) -> None:
        self._book, self._question = book, question
        self._record = RecordKind(f"given-{question.cell.id[:26]}", Given)
        stored = RUBRICS.read(book, [self._key]).get(self._key, question.guide.items)
        self.rubric = Rubric(stored, question.cell.max_score)
        self.rows = {row.submission: row for row in rows_of(book, question.cell, only)}
        students = None if only is None else [row.student for row in self.rows.values()]
        given = self._record.read(book, students)
        self._overtaken: list[str] = []
        self.standings = {
            key: self._standing(row, given.get(row.student)) for key, row in self.rows.items()
        }

    @property
    def _key(self) -> str:
        return str(self._question.cell.id)

    def _standing(self, row: Any, given: Given | None) -> Standing:
        recheck = row.manual_score is not None and bool(row.needs_manual_grade)
        mark, by = Mark((), row.manual_score, row.comment or "", recheck), ""
        if given:
            recorded = replace(mark, items=given.items, adjustment=given.adjustment)
            if self.rubric.knows(recorded) and self.rubric.score(recorded) == row.manual_score:
                mark, by = recorded, given.by
            else:
                self._overtaken.append(row.student)
        return Standing(self.rubric.tidy(mark), by, row.auto_score, row.extra_credit or 0.0)

    def save(
        self, changes: list[Change], by: str, digest_of: Callable[[str], str]
    ) -> list[Outcome]:
        """`digest_of` gives that of a student's present answer."""
        outcomes, saved = [], {}
        for change in changes:
            outcomes.append(outcome := self._judge(change, digest_of))
            if outcome is Outcome.SAVED:
                mark, before = self.rubric.tidy(change.mark), self.standings[change.answer]
                saved[change.answer] = replace(before, mark=mark, by=by)
                self.standings[change.answer] = saved[change.answer]
        if saved:
            self._write(saved)
        return outcomes

    def _judge(self, change: Change, digest_of: Callable[[str], str]) -> Outcome:
        if change.answer not in self.rows:
            return Outcome.GONE
        if change.version != version(self._question, digest_of(self.rows[change.answer].student)):
            return Outcome.CHANGED
        if not self.rubric.knows(change.mark):
            return Outcome.INVALID
        now, mark = self.standings[change.answer].mark, self.rubric.tidy(change.mark)
        if mark == now:
            return Outcome.ALREADY
        if self.rubric.tidy(change.seen) != now:
            return Outcome.CONFLICT
        score = self.rubric.score(mark)
        fits = score is None or 0 <= score <= self.rubric.max_score
        return Outcome.SAVED if fits or mark.recheck else Outcome.INVALID

    def change_item(self, seen: Item | None, item: Item | None) -> None:
        """Adds, changes or removes an item, for every answer that has it. Needs all the rows."""
        if not (named := item or seen):
            raise CourseError("No item was given.")
        key, items = named.id, dict(self.rubric.items)
        if items.get(key) not in (seen, item):
            raise CourseError("Someone else has changed this item meanwhile. Look at it again.")
        if item and abs(item.points) > (most := self.rubric.max_score):
            raise CourseError(f"An item's points can be from −{most:g} to {most:g}.")
        if item:
            items[key] = item
        else:
            items.pop(key, None)
        old, self.rubric = self.rubric, Rubric(list(items.values()), self.rubric.max_score)
        changed = {
            answer: standing if item else replace(standing, mark=_without(standing.mark, key))
            for answer, standing in self.standings.items()
            if key in standing.mark.items
        }
        for answer in changed:
            before = self.standings[answer]
            if before.mark.recheck:  # It keeps its score, which may be on an earlier scale.
                frozen = Mark(
                    (), old.score(before.mark), old.whole_comment(before.mark) or "", True
                )
                changed[answer] = replace(before, mark=frozen)
        self.standings |= changed
        self._write(changed)

    def keep_rubric(self) -> None:
        """From now on, editing the guide no longer changes it."""
        self._write({})

    def _write(self, standings: dict[str, Standing]) -> None:
        grades, comments = [], []
        given: dict[str, Given | None] = dict.fromkeys(self._overtaken)
        for answer, standing in standings.items():
            row, mark = self.rows[answer], standing.mark
            score = self.rubric.score(mark)
            waits = row.auto_score is None if score is None else mark.recheck
            grades.append({"key": row.id, "manual_score": score, "needs_manual_grade": waits})
            comment = self.rubric.whole_comment(mark)
            comments.append({"key": row.comment_id, "manual_comment": comment})
            given[row.student] = Given(mark.items, mark.adjustment, standing.by)
        self._overtaken.clear()
        with self._book.engine.begin() as connection:
            self._book.update(connection, "grade", grades)
            self._book.update(connection, "comment", comments)
            self._record.write(self._book, connection, given)
            RUBRICS.write(self._book, connection, {self._key: list(self.rubric.items.values())})


def _without(mark: Mark, key: str) -> Mark:
    """An answer that had no other item is unmarked again."""
    items = tuple(other for other in mark.items if other != key)
    return replace(mark, items=items, adjustment=mark.adjustment if items else None)
