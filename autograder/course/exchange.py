"""Release and collection through nbgrader's exchange."""

import copy
import logging
import shutil
from collections import defaultdict
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.exchange.default import ExchangeCollect

from autograder.course.config import nbgrader_config
from autograder.course.lock import course_lock
from autograder.course.receipt import exchange_time
from autograder.course.submissions import is_student_id, replace_submission
from autograder.errors import CourseError
from autograder.files import write_atomically
from autograder.intake.upload import TIMESTAMP, read_upload
from autograder.layout import Assignment, Course


def run_exchange(assignment: Assignment, step: str, student: str = "*", **traits: Any) -> Any:
    """Run one of `ExchangeFactory`'s steps, such as "Collect", and return it."""
    config = copy.deepcopy(nbgrader_config(assignment.course))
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
        raise CourseError(f"nbgrader's exchange refused: {error}") from None
    return exchange


class Collect(ExchangeCollect):
    """nbgrader's `collect`, except that it follows no link, keeps the work that a resubmission
    replaces, also if it was never collected, and goes on past a submission that it cannot copy."""

    def init_src(self) -> None:
        self._records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        super().init_src()

    def _path_to_record(self, path: str) -> Any:
        record = super()._path_to_record(path)
        self._records[record["username"]].append(record)
        return record

    def copy_files(self) -> None:
        course = Course(Path(self.coursedir.root))
        assignment = Assignment(course, self.coursedir.assignment_id)
        self.collected: list[str] = []
        self.problems: list[str] = []
        with course_lock(course):
            wanted = [r for chosen in self.src_records for r in self._wanted(assignment, chosen)]
            for record in wanted:
                try:
                    self._collect(assignment, record)
                except (OSError, ValueError) as error:
                    self.problems.append(f"{record['filename']} was not collected: {error}")
                    self.log.warning(self.problems[-1])

    def _collect(self, assignment: Assignment, record: dict[str, Any]) -> None:
        student, source = record["username"], Path(self.inbound_path, record["filename"])
        if source.is_symlink() or not source.is_dir() or not is_student_id(student):
            raise ValueError("it is not the folder of a submission")
        if refusal := read_upload(source).refusal:
            raise ValueError(refusal)
        owner = source.stat().st_uid
        if (
            self.check_owner
            and owner != Path(self.inbound_path).stat().st_uid
            and source.owner() != student
        ):
            self.problems.append(f"{source.name} was submitted from the account {source.owner()}.")
            self.log.warning(self.problems[-1])
        self.log.info("Collecting submission: %s %s", student, assignment.name)
        replace_submission(assignment, student, partial(_copy, source, record["timestamp"]))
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
        records = sorted(self._records[chosen["username"]], key=lambda each: each["timestamp"])
        return [r for r in records if (existing or datetime.min) < r["timestamp"] <= last]


def _copy(source: Path, time: datetime, target: Path) -> None:
    def regular_only(file: str, copy_to: str) -> None:
        if Path(file).is_file():
            shutil.copyfile(file, copy_to, follow_symlinks=False)

    shutil.copytree(
        source,
        target,
        symlinks=True,
        copy_function=regular_only,
        ignore=shutil.ignore_patterns(".*"),
    )
    target.chmod(0o755)  # The exchange's copy is writable by everyone.
    if exchange_time(target) != time:  # The exchange's record counts, not the student's file.
        write_atomically(target / TIMESTAMP, f"{time} UTC".encode())
