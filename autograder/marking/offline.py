"""Marking away from the course: one anonymous page goes out, and a small file comes back."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from autograder.errors import CourseError, require_format
from autograder.files import write_atomically
from autograder.gradebook.lock import course_lock
from autograder.marking.marks import Change, Marker, Marks, Outcome
from autograder.marking.page_html import page_html
from autograder.marking.questions import Question, find_question
from autograder.marking.replies import Json, Marking
from autograder.marking.rubric import Item

FORMAT = 1
_MOST_BYTES = 50 * 2**20


class Share(NamedTuple):
    """One of several parts of the class. The page's `inShare` makes the same division."""

    number: int = 1
    of: int = 1

    def has(self, answer: str) -> bool:
        return int(answer[:8], 16) % self.of == self.number - 1


def write_page(marking: Marking, path: Path, names: list[str], share: Share) -> int:
    """For these questions, or for all. Returns how many answers the page holds."""
    questions = [find_question(marking.questions, name) for name in names or marking.questions]
    with course_lock(marking.assignment.course):
        replies = {question.name: _replies(marking, question, share) for question in questions}
    count = sum(len(each["standings"]) for each in replies.values())
    if not count:
        raise CourseError("There is no answer to mark in that part of the class.")
    offline = {"format": FORMAT, "questions": replies}
    write_atomically(path, page_html(marking.assignment.name, secrets.token_hex(8), offline))
    return count


def _replies(marking: Marking, question: Question, share: Share) -> Json:
    marks, order = Marks(marking.book, question), marking.order(question)
    marks.keep_rubric()
    groups = ([pair for pair in group if share.has(pair[0])] for group in order["groups"])
    order["groups"] = [group for group in groups if group]
    chosen = [answer for group in order["groups"] for answer, _ in group]
    return {
        "order": order,
        "rubric": marking.standings(marks)["rubric"],
        "standings": {answer: marks.standings[answer] for answer in chosen},
        "answers": marking.shown(question, chosen),
    }


class _Returned(msgspec.Struct):
    items: list[Item]
    """Those that the marker added."""
    changes: list[Change]


class _ReturnedFile(msgspec.Struct):
    assignment: str
    marker: Marker
    questions: dict[str, _Returned]


@dataclass
class Imported:
    marker: str
    saved: int = 0
    already: int = 0
    refused: dict[Outcome, list[str]] = field(default_factory=lambda: defaultdict(list))
    """A sentence for each mark or item that was not taken."""


def import_marks(marking: Marking, path: Path, overwrite: bool) -> Imported:
    """With `overwrite`, the file wins a conflict. It never marks an answer that has changed."""
    returned = _read(path)
    if returned.assignment != marking.assignment.name:
        raise CourseError(f"{path.name} holds marks for {returned.assignment!r}.")
    done = Imported(returned.marker)
    with course_lock(marking.assignment.course):
        questions = {name: marking.question(name) for name in returned.questions}
        for name, part in returned.questions.items():
            marks, changes = Marks(marking.book, questions[name]), part.changes
            if any(change.answer in marks.rows for change in changes):
                for why in _take_items(marks, part.items, overwrite):
                    done.refused[Outcome.CONFLICT].append(f"{name}: {why}")
            if overwrite:
                now = {key: standing.mark for key, standing in marks.standings.items()}
                changes = [replace(each, seen=now.get(each.answer, each.seen)) for each in changes]
            outcomes = marking.save(marks, questions[name], changes, returned.marker)
            done.saved += outcomes.count(Outcome.SAVED)
            done.already += outcomes.count(Outcome.ALREADY)
            for change, outcome in zip(changes, outcomes, strict=True):
                if outcome not in (Outcome.SAVED, Outcome.ALREADY):
                    done.refused[outcome].append(f"{name}, {_why(marks, change, outcome)}")
    return done


def _take_items(marks: Marks, items: list[Item], overwrite: bool) -> Iterator[str]:
    """Yields a sentence for each that an earlier import brought in, and that differs now."""
    for item in (item for item in items if abs(item.points) <= marks.rubric.max_score):
        known = marks.rubric.items.get(item.id)
        if known is None or (overwrite and known != item):
            marks.change_item(known, item)
        elif known != item:
            yield f"the rubric has {known.line[2:]!r}, and the file has {item.line[2:]!r}."


def _read(path: Path) -> _ReturnedFile:
    if path.stat().st_size > _MOST_BYTES:
        raise CourseError(f"{path.name} is over the limit of {_MOST_BYTES >> 20} MB.")
    try:
        document = json.loads(path.read_bytes())
        require_format(document["format"], FORMAT, path.name)
        return msgspec.convert(document, _ReturnedFile)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise CourseError(
            f"{path.name} is not a file from the page's “Download marks” button, or is damaged "
            f"({error}). Nothing was imported."
        ) from None


def _why(marks: Marks, change: Change, outcome: Outcome) -> str:
    if outcome is Outcome.GONE:
        return f"answer {change.answer[:6]}: this gradebook has no such submission."
    student, now = marks.rows[change.answer].student, marks.standings[change.answer]
    if outcome is Outcome.CHANGED:
        return f"{student}: the answer, or the question's points, changed after the page was made."
    if outcome is Outcome.INVALID:
        return f"{student}: the mark has an item that was removed, or does not fit the points."
    ours, theirs = marks.rubric.score(now.mark), marks.rubric.score(change.mark)
    if ours == theirs:
        return f"{student}: the same score, but the file has other items or another comment."
    given = f"{now.by} gave" if now.by else "the gradebook has"
    return f"{student}: {given} {_figure(ours)}, and the file has {_figure(theirs)}."


def _figure(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"
