"""An assignment's due date, late policy and extensions, and how late they make a submission."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

import msgspec

from autograder.course.arrival import Receipt, exchange_time, read_receipt
from autograder.course.late import times
from autograder.course.submissions import replaced_folders
from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind
from autograder.layout import Assignment

_TIME_TO_COPY = timedelta(minutes=2)
"""What a slow disk, or two clocks, may put between a timestamp and its files."""


class Policy(msgspec.Struct):
    zone: str | None = None
    grace: timedelta = timedelta()
    percent_per_day: float = 0.0


_POLICY = RecordKind("late-policy", Policy)
_WHOLE_CLASS = ""
# nbgrader keeps an extension on the submission, and fails on one without a due date.
# Until there are both, it waits here.
_WAITING = RecordKind("extension", timedelta)


@dataclass
class Arrival:
    receipt: Receipt
    time: datetime | None
    late: bool | None
    """None if nothing tells."""
    days_late: int = 0
    """0 too if the time is not known."""
    is_backdated: bool = False
    """The files came well after their timestamp, and would be more days late than it makes them."""


@dataclass
class Deadline:
    due: datetime | None
    policy: Policy
    extensions: dict[str, timedelta]

    @property
    def zone(self) -> tzinfo | None:
        return times.find_zone(self.policy.zone) if self.policy.zone else None

    @property
    def charges(self) -> bool:
        return bool(self.due and self.policy.percent_per_day)

    def due_for(self, student: str) -> datetime | None:
        return self.due and self.due + self.extensions.get(student, timedelta())

    def share_extension(self, team: list[str]) -> None:
        """The longest of the members' extensions counts for all of them."""
        if spans := [self.extensions[student] for student in team if student in self.extensions]:
            self.extensions |= dict.fromkeys(team, max(spans))

    def penalty(self, score: float, days_late: int) -> float:
        return round(max(0.0, score) * min(1.0, days_late * self.policy.percent_per_day / 100), 6)

    def arrival(
        self, student: str, folder: Path, receipt: Receipt, recorded: datetime | None = None
    ) -> Arrival:
        """`recorded` is the gradebook's time, for work that has no folder."""
        time = (receipt.time or self._time(folder, receipt)) if folder.exists() else recorded
        if not (due := self.due_for(student)):
            return Arrival(receipt, time, bool(receipt.marked_late) and not receipt.time)
        cutoff = due + self.policy.grace
        if time:
            days, arrived = _days_begun(time - cutoff), receipt.time or receipt.arrived or time
            backdated = arrived - time > _TIME_TO_COPY and _days_begun(arrived - cutoff) > days
            return Arrival(receipt, time, days > 0, days, backdated)
        here_in_time = receipt.collected and receipt.collected <= cutoff
        return Arrival(receipt, None, False if here_in_time else receipt.marked_late)

    def _time(self, folder: Path, receipt: Receipt) -> datetime | None:
        if not receipt.system:
            return exchange_time(folder)
        if receipt.listed and (self.zone or receipt.listed.tzinfo):
            return times.as_stored(receipt.listed, self.zone)
        return None

    def on_time_work(
        self, assignment: Assignment, student: str, latest: Arrival, teammates: list[str]
    ) -> Path | None:
        """The last work that was on time, if late work replaced it. Doubt favours the student.

        `teammates` handed in before the student did.
        """
        if latest.late is False:
            return None
        earlier = []
        for other in teammates:
            earlier += [*replaced_folders(assignment, other), assignment.submitted(other)]
        earlier += replaced_folders(assignment, student)
        times = [self.arrival(student, folder, read_receipt(folder)).time for folder in earlier]
        if teammates and all(times):
            earlier = [folder for _, folder in sorted(zip(times, earlier, strict=True))]
        for folder in reversed(earlier):
            late = self.arrival(student, folder, read_receipt(folder)).late
            if late is False or (late is None and latest.late):
                return folder
        return None


def _days_begun(span: timedelta) -> int:
    return max(0, math.ceil(span / timedelta(days=1)))


def read_deadline(assignment: Assignment, book: Book) -> Deadline:
    method = assignment.course.nbgrader_config.LateSubmissionPlugin.get("penalty_method")
    stock_policy = Policy(percent_per_day=100.0 if method == "zero" else 0.0)
    granted = {s: row.extension for s, row in book.submissions().items() if row.extension}
    policy = _POLICY.read(book).get(_WHOLE_CLASS, stock_policy)
    return Deadline(book.due_date(), policy, _WAITING.read(book) | granted)


def write_deadline(book: Book, deadline: Deadline) -> None:
    key = book.notebook().assignment_id
    with book.engine.begin() as connection:
        book.update(connection, "assignment", [{"key": key, "duedate": deadline.due}])
        _POLICY.write(book, connection, {_WHOLE_CLASS: deadline.policy})


def write_extensions(book: Book, deadline: Deadline) -> None:
    """Each goes on the student's submission if it can. Nothing is written if none has to move."""
    submissions, waiting = book.submissions(), _WAITING.read(book)
    placed = {
        s: span for s, span in deadline.extensions.items() if deadline.due and s in submissions
    }
    unplaced = {s: span for s, span in deadline.extensions.items() if s not in placed}
    changes = [
        {"key": row.id, "extension": placed.get(student)}
        for student, row in submissions.items()
        if row.extension != placed.get(student)
    ]
    if changes or unplaced != waiting:
        with book.engine.begin() as connection:
            book.update(connection, "submitted_assignment", changes)
            _WAITING.write(book, connection, dict.fromkeys(waiting) | unplaced)
