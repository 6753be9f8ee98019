"""Brings an LMS download into `submitted/`, and a roster into the gradebook."""

import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path

from autograder.course import times
from autograder.course.deadline import read_deadline
from autograder.course.finality import refresh_grades
from autograder.course.gradebook import change_book
from autograder.course.receipt import Receipt, read_receipt, write_receipt
from autograder.course.submissions import replace_submission, replaced_folders
from autograder.errors import CourseError
from autograder.files import Files, digest_tree, write_tree
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.lms.download import Parcel, sort_download, unpack
from autograder.lms.people import Directory
from autograder.lms.roster import Roster, read_roster
from autograder.lms.sheet import read_sheet

_EARLIEST_ZONE = timezone(timedelta(hours=14))
_STALE_WORKSHEET = "The worksheet is older than the work. Download it again for the time."
_STALE_DOWNLOAD = "The worksheet has a time for other work. Download the zip again."


@dataclass
class Collection:
    system: str | None = None
    collected: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    marked_late: list[str] = field(default_factory=list)
    listed: int = 0
    added: list[str] = field(default_factory=list)
    """Students who are new to the gradebook."""
    problems: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def collect(
    assignment: Assignment,
    download: Path | None = None,
    roster_file: Path | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Collection:
    """Both files are checked before anything changes."""
    roster = read_roster(read_sheet(roster_file)) if roster_file else Roster()
    done = Collection(problems=roster.problems)
    with ExitStack() as stack:
        parcels: list[Parcel] = []
        if download:
            archive = stack.enter_context(_open(download))
            parcels, unplaced = sort_download(archive, download.name)
            done.system, done.problems = parcels[0].system, done.problems + unplaced
        book = stack.enter_context(change_book(assignment))
        directory, enrolled = Directory(assignment, book), []
        for file, entries in ((roster_file, roster.entries), (download, parcels)):
            people = [entry.person for entry in entries]
            directory.require_same_assignment(people, file.name if file else "")
            enrolled.append(directory.enrol(people, from_roster=entries is roster.entries))
        directory.save()
        done.listed, done.added = len(set(enrolled[0])), directory.added
        done.problems += directory.problems

        listed = {s: entry.handed_in for s, entry in zip(enrolled[0], roster.entries, strict=True)}
        for number, (student, parcel) in enumerate(zip(enrolled[1], parcels, strict=True), start=1):
            try:
                files = unpack(archive, parcel)
                _place(assignment, student, parcel, files, listed.get(student), done)
            except OSError as error:
                parcel.problems.append(f"The work could not be stored: {error}")
            done.problems += [f"{student}: {problem}" for problem in parcel.problems]
            progress(number, len(parcels))
        zone = read_deadline(assignment, book).zone
        _note_times(assignment, listed, zone, done)
        refresh_grades(assignment)
    return done


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise CourseError(f"{path.name} cannot be opened: {error}. Download it again.") from None


def _place(
    assignment: Assignment,
    student: str,
    parcel: Parcel,
    files: Files,
    listed: datetime | None,
    done: Collection,
) -> None:
    folder = assignment.submitted(student)
    old = read_receipt(folder)
    new = Receipt(
        system=parcel.system,
        collected=times.now(),
        marked_late=parcel.marked_late,
        content=digest_tree(files),
        serial=parcel.serial,
        return_prefix=parcel.return_prefix,
        problems=list(parcel.problems),
    )
    if parcel.marked_late:
        done.marked_late.append(student)
    if new.content == old.content:
        done.unchanged.append(student)
        _refresh(folder, old, new)
    elif folder.exists() and parcel.problems and files.items() <= read_upload(folder).files.items():
        parcel.problems.append("The work that was collected earlier stays.")
    elif folder.exists() and _is_older(assignment, student, old, new, listed):
        parcel.problems.append("This download is older than the work collected, which stays.")
    else:

        def write(draft: Path) -> None:
            write_tree(draft, files)
            write_receipt(draft, new)

        replace_submission(assignment, student, write)
        done.collected.append(student)


def _refresh(folder: Path, old: Receipt, new: Receipt) -> None:
    """Canvas's verdict follows its due date, but the same files sent again are no later."""
    late = new.marked_late if new.serial == old.serial else old.marked_late and new.marked_late
    prefix = new.return_prefix if new.serial >= old.serial else old.return_prefix
    if (late, prefix) != (old.marked_late, old.return_prefix):
        old.marked_late, old.return_prefix = late, prefix
        write_receipt(folder, old)


def _is_older(
    assignment: Assignment, student: str, old: Receipt, new: Receipt, listed: datetime | None
) -> bool:
    if old.serial and new.serial:
        return new.serial < old.serial
    if old.listed and listed and old.listed != listed:
        return times.as_stored(listed) < times.as_stored(old.listed)
    return any(new.content == receipt.content for receipt in _replaced(assignment, student))


def _replaced(assignment: Assignment, student: str) -> list[Receipt]:
    return [read_receipt(folder) for folder in replaced_folders(assignment, student)]


def _note_times(
    assignment: Assignment,
    listed: dict[str, datetime | None],
    zone: tzinfo | None,
    done: Collection,
) -> None:
    """Gives each student's work the worksheet's time, unless that is another version's."""
    fresh, downloaded = set(done.collected), {*done.collected, *done.unchanged}
    for student, time in listed.items():
        if time is None:
            continue
        folder = assignment.submitted(student)
        receipt = read_receipt(folder)
        if receipt.listed == time or not receipt.collected:
            continue
        if any(time == earlier.listed for earlier in _replaced(assignment, student)):
            done.problems.append(f"{student}: {_STALE_WORKSHEET}")
        elif student in fresh or _can_be_time_of(receipt, time, zone):
            receipt.listed = time
            write_receipt(folder, receipt)
        elif student not in downloaded:  # The same files sent again are no later.
            done.problems.append(f"{student}: {_STALE_DOWNLOAD}")


def _can_be_time_of(receipt: Receipt, time: datetime, zone: tzinfo | None) -> bool:
    earliest = times.as_stored(time, zone or _EARLIEST_ZONE)
    return not receipt.listed and receipt.collected is not None and earliest <= receipt.collected
