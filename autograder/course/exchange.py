"""Release and collection through nbgrader's exchange."""

import contextlib
import copy
import logging
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseAssignment

from autograder.course.arrival import Receipt, exchange_time, read_receipt, write_receipt
from autograder.course.handout.tidy_folder import tidy_folder
from autograder.course.late.times import as_stored
from autograder.course.submissions import is_student_id, not_stored, replace_submission
from autograder.errors import CourseError
from autograder.files import write_atomically, write_tree
from autograder.gradebook.lock import course_lock
from autograder.intake.upload import SECRET, TIMESTAMP, is_clutter, read_upload
from autograder.layout import Assignment, Course

_LISTED = 30


def run_exchange(assignment: Assignment, step: str, student: str = "*", **traits: Any) -> Any:
    """Run one of `ExchangeFactory`'s steps, such as "Collect", and return it."""
    config = copy.deepcopy(assignment.course.nbgrader_config)
    config.CourseDirectory.update(assignment_id=assignment.name, student_id=student)
    exchange = getattr(ExchangeFactory(config=config), step)(
        coursedir=CourseDirectory(config=config),
        authenticator=Authenticator(config=config),
        config=config,
    )
    exchange.log = logging.getLogger(__name__)
    exchange.log.setLevel(logging.ERROR)
    for name, value in traits.items():
        setattr(exchange, name, value)
    try:
        exchange.start()
    except ExchangeError as error:
        problems = getattr(exchange, "problems", [])[:_LISTED]
        raise CourseError("\n".join([*problems, f"nbgrader's exchange refused: {error}"])) from None
    return exchange


class Release(ExchangeReleaseAssignment):
    """nbgrader's `release_assignment`, except that the checks go into a subfolder."""

    def copy_files(self) -> None:
        assignment = Assignment(Course(Path(self.coursedir.root)), self.coursedir.assignment_id)
        if not assignment.suite.is_dir():
            super().copy_files()
            return
        with tempfile.TemporaryDirectory() as self.src_path:
            write_tree(Path(self.src_path), tidy_folder(assignment))
            super().copy_files()


class Collect(ExchangeCollect):
    """nbgrader's `collect`, except that it follows no link, keeps the work that a resubmission
    replaces, also if it was never collected, and goes on past a submission that it cannot copy."""

    def init_src(self) -> None:
        self.collected: list[str] = []
        self.problems: list[str] = []
        self._records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        super().init_src()

    def _path_to_record(self, path: str) -> Any:
        try:
            record = super()._path_to_record(path)
        except ValueError, OverflowError:
            self._warn(f"{Path(path).name} was not collected: its name has no timestamp.")
            return {"username": "", "filename": path, "timestamp": datetime.min}
        self._records[record["username"]].append(record)
        return record

    def _warn(self, problem: str) -> None:
        self.problems.append(problem)
        self.log.warning(problem)

    def copy_files(self) -> None:
        assignment = Assignment(Course(Path(self.coursedir.root)), self.coursedir.assignment_id)
        failed = []
        with course_lock(assignment.course):
            for chosen in (record for record in self.src_records if record["username"]):
                try:
                    for record in self._wanted(assignment, chosen):
                        self._collect(assignment, record)
                except (
                    OSError
                ) as error:  # Later versions wait too, or this one would be passed over.
                    failed.append(chosen["username"])
                    self._warn(f"The work of {failed[-1]} was not collected: {error}")
        if failed:
            self.fail(not_stored(failed))

    def _collect(self, assignment: Assignment, record: dict[str, Any]) -> None:
        student, source = record["username"], Path(self.inbound_path, record["filename"])
        if source.is_symlink() or not source.is_dir() or not is_student_id(student):
            self._warn(f"{source.name} was not collected: it is not the folder of a submission.")
            return
        receipt, refusal = Receipt(student=student), read_upload(source).refusal
        if refusal:
            receipt.problems.append(f"{source.name} was left in the exchange. {refusal}")
        else:
            receipt.arrived = _arrival(source)
        if sender := self.check_owner and _other_sender(source, student):
            receipt.problems.append(f"{source.name} was submitted from the account {sender}.")
        for problem in receipt.problems:
            self._warn(problem)

        def write(target: Path) -> None:
            if refusal:  # An empty folder takes the older work's place, with the cause.
                write_tree(target, read_upload(source / SECRET).files)
            else:
                _copy(source, target)
            if (
                exchange_time(target) != record["timestamp"]
            ):  # Not the student's file, if they differ.
                write_atomically(target / TIMESTAMP, f"{record['timestamp']} UTC".encode())
            write_receipt(target, receipt)

        self.log.info("Collecting submission: %s %s", student, assignment.name)
        replace_submission(assignment, student, write)
        if student not in self.collected:
            self.collected.append(student)

    def _wanted(self, assignment: Assignment, chosen: dict[str, Any]) -> list[dict[str, Any]]:
        """The new submissions up to nbgrader's choice, oldest first: one may be the on-time one."""
        destination, last = assignment.submitted(chosen["username"]), chosen["timestamp"]
        existing = exchange_time(destination)
        if destination.exists() and not (self.update or self.before_duedate):
            return []
        if existing and existing > last:
            return [chosen] if self.before_duedate else []
        if existing == last and self._can_be_read_now(destination, chosen):
            return [chosen]
        records = sorted(self._records[chosen["username"]], key=lambda each: each["timestamp"])
        return [r for r in records if (existing or datetime.min) < r["timestamp"] <= last]

    def _can_be_read_now(self, destination: Path, record: dict[str, Any]) -> bool:
        """Whether work that was left in the exchange has been repaired there."""
        is_empty = all(path.name in (TIMESTAMP, SECRET) for path in destination.glob("[!.]*"))
        was_refused = is_empty and read_receipt(destination).arrived is None
        return was_refused and not read_upload(Path(self.inbound_path, record["filename"])).refusal


def _other_sender(source: Path, student: str) -> str | None:
    """The account that sent the work, if it has a name and that is not the student's."""
    with contextlib.suppress(KeyError):
        if source.stat().st_uid != source.parent.stat().st_uid and source.owner() != student:
            return source.owner()
    return None


def _arrival(source: Path) -> datetime:
    """When the files last changed, by the change time, which no owner can set. Files of the
    exchange's own account may have been restored or moved, so their modification time counts."""
    paths = list(_files(source))
    if source.stat().st_uid == source.parent.stat().st_uid:
        seconds = [path.lstat().st_mtime for path in paths]
    else:
        seconds = [path.lstat().st_ctime for path in (source, *paths)]
    return as_stored(datetime.fromtimestamp(min(max(seconds, default=0), time.time()), UTC))


def _files(folder: Path) -> Iterator[Path]:
    for path in (path for path in folder.iterdir() if not is_clutter(path.name)):
        yield from _files(path) if path.is_dir() and not path.is_symlink() else [path]


def _copy(source: Path, target: Path) -> None:
    """Links are copied as links, for the grader to note. Other special files are left out."""
    target.mkdir()
    for path in (path for path in _files(source) if path.is_symlink() or path.is_file()):
        copy_to = target / path.relative_to(source)
        copy_to.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy_to, follow_symlinks=False)
