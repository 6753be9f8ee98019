"""Brings an LMS download into `submitted/`, and a roster into the gradebook."""

import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path

from msgspec.structs import replace

from autograder.course.arrival import Receipt, read_receipt, write_receipt
from autograder.course.finality import refresh_grades
from autograder.course.late import times
from autograder.course.late.deadline import read_deadline
from autograder.course.submissions import note_uncollected, replace_submission, replaced_folders
from autograder.course.teams.membership import TEAM_ACCOUNTS, read_teams
from autograder.errors import CourseError
from autograder.files import Files, digest_tree, write_tree
from autograder.gradebook.book import Book, change_book
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.lms.download import StudentFiles, sort_download, unpack
from autograder.lms.match_students import Directory, Listing
from autograder.lms.roster import Roster, read_roster
from autograder.lms.sheet import read_sheet
from autograder.lms.teams import link_teams

_EARLIEST_ZONE = timezone(timedelta(hours=14))
_STALE_WORKSHEET = "The worksheet is older than the work. Download it again for the time."
_STALE_DOWNLOAD = "The worksheet has a time for other work. Download the zip again."
_DRAFT = 'Moodle lists this work as "Draft (not submitted)". Decide whether it counts.'


@dataclass
class Collection:
    system: str | None = None
    collected: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """Students whose work could not be stored."""
    marked_late: list[str] = field(default_factory=list)
    listed: int = 0
    added: list[str] = field(default_factory=list)
    """Students who are new to the gradebook."""
    problems: list[str] = field(default_factory=list)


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
        parcels: list[StudentFiles] = []
        if download:
            archive = stack.enter_context(_open(download))
            parcels, unplaced = sort_download(archive, download.name)
            done.system, done.problems = parcels[0].system, done.problems + unplaced
        book = stack.enter_context(change_book(assignment))
        directory = Directory(assignment, book)
        rows = [(entry.person, entry.listing) for entry in roster.entries]
        withdrawn = directory.withdraw_ids(rows) if rows else []
        on_roster = _enrol_roster(directory, roster, roster_file.name) if roster_file else []
        senders = _enrol_senders(assignment, directory, parcels, download.name) if download else []
        for student in withdrawn:
            _forget_address(assignment, student)
        directory.save()
        done.listed, done.added = len(set(on_roster)), directory.added
        done.problems += directory.problems

        listed = {s: entry.handed_in for s, entry in zip(on_roster, roster.entries, strict=True)}
        moves = link_teams(assignment, book, directory)
        listings = dict(directory.listings)
        _list_accounts(book, listings, listed)
        for number, (student, parcel) in enumerate(zip(senders, parcels, strict=True), start=1):
            try:
                files = unpack(archive, parcel)
                _place(assignment, student, parcel, files, listed.get(student), done)
            except OSError as error:
                parcel.problems.append(f"The work could not be stored: {error}")
                done.failed.append(student)
            done.problems += [f"{student}: {problem}" for problem in parcel.problems]
            progress(number, len(parcels))
        if parcels:  # Again, because the new receipts bear on it.
            moves += link_teams(assignment, book, directory)
        done.problems += dict.fromkeys(moves)
        _note_drafts(assignment, listings, done)
        zone = read_deadline(assignment, book).zone
        _note_times(assignment, listed, zone, done)
        if unlisted := directory.unlisted():
            done.problems.append(
                f"{len(unlisted)} are not in the worksheet ({', '.join(unlisted[:10])}). They may "
                "be teams, so no grade is exported for them until a worksheet lists them."
            )
        refresh_grades(assignment)
    return done


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise CourseError(f"{path.name} cannot be opened: {error}. Download it again.") from None


def _enrol_roster(directory: Directory, roster: Roster, source: str) -> list[str]:
    people = [entry.person for entry in roster.entries]
    directory.require_same_assignment(people, source)
    students = directory.enrol(people, from_roster=True)
    for student, entry in zip(students, roster.entries, strict=True):
        if entry.listing:
            directory.note_listing(student, entry.listing)
    return students


def _enrol_senders(
    assignment: Assignment, directory: Directory, parcels: list[StudentFiles], source: str
) -> list[str]:
    people = directory.vet([parcel.person for parcel in parcels])
    directory.require_same_assignment(people, source)
    for parcel, person in zip(parcels, people, strict=True):
        if "team" in person.ids:
            _hold_misplaced(assignment, directory.identify(parcel.person), parcel)
            parcel.return_prefix = ""
    return directory.enrol(people, from_roster=False)


def _hold_misplaced(assignment: Assignment, student: str | None, team: StudentFiles) -> None:
    """The student with the team's number may have been given its work by an earlier release."""
    if not (student and team.return_prefix):
        return
    receipt = _own_receipt(assignment.submitted(student), student)
    if not receipt.student and receipt.return_prefix == team.return_prefix:
        cause = f"The work in submitted/{student} is that of {team.person.name!r}. Remove it."
        note_uncollected(assignment, student, cause)
        _forget_address(assignment, student)


def _own_receipt(folder: Path, student: str) -> Receipt:
    """One that was copied with another student's folder says nothing of this student."""
    receipt = read_receipt(folder)
    return receipt if receipt.student in ("", student) else Receipt()


def _forget_address(assignment: Assignment, student: str) -> None:
    """The LMS would give the feedback to whoever has the id in it."""
    folder = assignment.submitted(student)
    receipt = _own_receipt(folder, student)
    if receipt.return_prefix:
        receipt.return_prefix = ""
        write_receipt(folder, receipt)


def _place(
    assignment: Assignment,
    student: str,
    parcel: StudentFiles,
    files: Files,
    listed: datetime | None,
    done: Collection,
) -> None:
    folder = assignment.submitted(student)
    old = _own_receipt(folder, student)
    if (
        old.return_prefix
        and not old.student
        and f"{parcel.person.number}_" not in old.return_prefix
    ):
        old = Receipt()  # It names no student, but its id is another's.
    new = Receipt(
        student=student,
        system=parcel.system,
        collected=times.now(),
        marked_late=parcel.marked_late,
        content=digest_tree(files),
        serial=parcel.serial,
        return_prefix=parcel.return_prefix,
        return_suffix=parcel.return_suffix,
        problems=list(parcel.problems),
    )
    if parcel.marked_late:
        done.marked_late.append(student)
    if new.content == old.content:
        if new.problems != old.problems:
            _note_left_out(assignment, student, parcel, old, new, listed)
        done.unchanged.append(student)
        _refresh(folder, old, new)
    elif folder.exists() and parcel.problems and files.items() <= read_upload(folder).files.items():
        _note_left_out(assignment, student, parcel, old, new, listed)
        parcel.problems.append("The work that was collected earlier stays.")
    elif folder.exists() and _is_older(assignment, student, old, new, listed):
        parcel.problems.append("This download is older than the work collected, which stays.")
    else:

        def write(draft: Path) -> None:
            write_tree(draft, files)
            write_receipt(draft, new)

        replace_submission(assignment, student, write)
        done.collected.append(student)


def _note_left_out(
    assignment: Assignment,
    student: str,
    parcel: StudentFiles,
    old: Receipt,
    new: Receipt,
    listed: datetime | None,
) -> None:
    """Records that files were left out, unless they are known to be no newer than those here."""
    if not new.problems or 0 < new.serial <= old.serial:
        return
    if old.listed and listed and times.as_stored(listed) < times.as_stored(old.listed):
        return
    for folder in (assignment.submitted(student), *replaced_folders(assignment, student)):
        here = set(map(zlib.crc32, read_upload(folder).files.values()))
        is_current = folder == assignment.submitted(student)
        if parcel.checksums and parcel.checksums <= here and (is_current or not new.serial):
            return
    note_uncollected(assignment, student, " ".join(new.problems))


def _refresh(folder: Path, old: Receipt, new: Receipt) -> None:
    """Canvas's verdict follows its due date, but the same files sent again are no later."""
    late = new.marked_late if new.serial == old.serial else old.marked_late and new.marked_late
    latest = new if new.serial >= old.serial else old
    address = {"return_prefix": latest.return_prefix, "return_suffix": latest.return_suffix}
    if (refreshed := replace(old, marked_late=late, student=new.student, **address)) != old:
        write_receipt(folder, refreshed)


def _is_older(
    assignment: Assignment, student: str, old: Receipt, new: Receipt, listed: datetime | None
) -> bool:
    if old.serial and new.serial:
        return new.serial < old.serial
    if old.listed and listed and old.listed != listed:
        return times.as_stored(listed) < times.as_stored(old.listed)
    return any(new.content == receipt.content for receipt in _replaced(assignment, student))


def _replaced(assignment: Assignment, student: str) -> list[Receipt]:
    return [_own_receipt(folder, student) for folder in replaced_folders(assignment, student)]


def _note_drafts(assignment: Assignment, listings: dict[str, Listing], done: Collection) -> None:
    for student, listing in listings.items():
        folder = assignment.submitted(student)
        receipt = _own_receipt(folder, student)
        if receipt.system != "moodle":
            continue
        if listing.draft:
            done.problems.append(f"{student}: {_DRAFT}")
        if receipt.draft != listing.draft:
            receipt.draft = listing.draft
            write_receipt(folder, receipt)


def _list_accounts(
    book: Book, listings: dict[str, Listing], listed: dict[str, datetime | None]
) -> None:
    """A worksheet has a group's time and status in the row of each member."""
    accounts = TEAM_ACCOUNTS.read(book)
    for team, students in read_teams(book).items():
        members = [s for s in students if s in listings and listings[s].group == team]
        times = [time for member in members if (time := listed.get(member))]
        for account in (s for s in students if s in accounts and members):
            listings[account] = listings[members[0]]
            listed[account] = max(times, default=None)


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
        receipt = _own_receipt(folder, student)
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
