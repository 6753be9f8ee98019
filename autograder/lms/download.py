"""Sorts the entries of a Canvas or Moodle download by student. Nothing in it is trusted."""

import re
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath

from autograder.errors import CourseError
from autograder.files import Files
from autograder.intake.size_limits import Allowance, Unreadable
from autograder.intake.upload import (
    ARCHIVE_ERRORS,
    SECRET,
    TIMESTAMP,
    is_clutter,
    member_path,
    read_member,
)
from autograder.lms.match_students import Person, split_name
from autograder.lms.renaming import restore_names

MAX_ENTRIES = 200_000
MAX_BYTES = 20 * 2**30
_MAX_NAME_BYTES, _MAX_DEPTH = 255, 20
_NAME_IS_UTF8 = 0x800

# Both match at the start and take the first ids, because the student chooses the rest.
_MOODLE = re.compile(
    r"(?P<name>[^_]*)(?:_(?P<id>[0-9]{1,18}))?_assignsubmission_[a-z]*_?(?P<file>.*)"
)
_CANVAS = re.compile(
    r"(?:(?P<name>\S*?)_)??(?P<late>LATE_)?"
    r"(?:(?P<id>[0-9]{1,18})|(?:^|(?<=^LATE_))anon_(?P<anonymous>[A-Za-z0-9]{5}))_"
    r"(?:(?P<serial>[0-9]{1,18})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_CANVAS_TEST_STUDENT = {"studenttest", "teststudent"}


@dataclass
class StudentFiles:
    """One student's part of the download."""

    system: str
    person: Person
    return_prefix: str
    marked_late: bool | None = None
    serial: int = 0
    return_suffix: str = ""
    members: list[tuple[str, zipfile.ZipInfo]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    checksums: set[int] = field(default_factory=set)
    """The CRC-32 of each file that was sent, also if it cannot be unpacked."""


def sort_download(archive: zipfile.ZipFile, name: str) -> tuple[list[StudentFiles], list[str]]:
    """Returns the parcels, and what could not be placed. No entry is unpacked yet."""
    if len(archive.infolist()) > MAX_ENTRIES:
        raise CourseError(f"{name} has more entries than the limit of {MAX_ENTRIES}.")
    problems, claims, of_test_student = [], [], []
    for member in archive.infolist():
        if not member.flag_bits & _NAME_IS_UTF8:  # Canvas and macOS write UTF-8 without saying so.
            member.filename = member.orig_filename.encode("cp437").decode(errors="replace")
        path = member_path(member)
        if path is None:
            problems.append(f"Not placed: {member.filename} is a link, or leads out of the zip.")
        elif not (member.filename.endswith("/") or any(map(is_clutter, path.parts))):
            if not (claim := _claim(path, member)):
                problems.append(f"Not placed: {path} is not named as Canvas or Moodle name files.")
            elif claim.system == "canvas" and claim.person.spellings() & _CANVAS_TEST_STUDENT:
                of_test_student.append(f"Left out {path}: it is from Canvas's Test Student.")
            else:
                claims.append(claim)
    if of_test_student and not claims:
        raise CourseError(f"{name} holds only the work of Canvas's Test Student.")
    if not claims:
        raise CourseError(
            f"{name} is not a download from Canvas (name_102_9002_FILE) or from Moodle "
            f"(Name_501_assignsubmission_file/FILE). {''.join(problems[:1]) or 'It is empty.'}"
        )
    parcels = _merge(claims, problems)
    for parcel in parcels:
        _screen(parcel)
    if sum(member.file_size for parcel in parcels for _, member in parcel.members) > MAX_BYTES:
        raise CourseError(f"{name} unpacks to more than the limit of {MAX_BYTES >> 30} GB.")
    return parcels, problems + of_test_student


def _claim(path: PurePosixPath, member: zipfile.ZipInfo) -> StudentFiles | None:
    """Folders around the LMS's own names come from zipping the download again."""
    parts = [unicodedata.normalize("NFC", part) for part in path.parts]
    for depth, part in enumerate(parts):
        if match := _MOODLE.fullmatch(part):
            person = Person(*split_name(match["name"]))
            if match["id"]:
                person.ids["moodle"] = str(int(match["id"]))
            else:  # Moodle's "Default group", of those who are in no team.
                person = person.as_team()
            file = PurePosixPath(match["file"], *parts[depth + 1 :]).as_posix()
            prefix = f"{match['name']}_{match['id']}_assignsubmission_file_/"
            return StudentFiles("moodle", person, prefix, members=[(file, member)])
    if parts and (match := _CANVAS.fullmatch(parts[-1])):
        ids = (
            {"canvas": str(int(match["id"]))} if match["id"] else {"anonymous": match["anonymous"]}
        )
        person, serial = Person("", match["name"] or "", ids), int(match["serial"] or 0)
        prefix = parts[-1][: match.start("file")] if serial else ""
        late, suffix = bool(match["late"]), PurePosixPath(match["file"]).suffix.lower()
        files = [(match["file"], member)]
        return StudentFiles("canvas", person, prefix, late, serial, suffix, files)
    return None


def _merge(claims: list[StudentFiles], problems: list[str]) -> list[StudentFiles]:
    [(system, _)] = Counter(claim.system for claim in claims).most_common(1)
    by_id: dict[object, list[StudentFiles]] = {}
    for claim in claims:
        if claim.system == system:
            by_id.setdefault(tuple(claim.person.ids.items()), []).append(claim)
        else:
            problems.append(f"Not placed: {claim.members[0][1].filename} is not from {system}.")
    parcels = []
    for group in by_id.values():
        parcel, *others = sorted(group, key=lambda claim: -claim.serial)
        if notebook := next((c for c in (parcel, *others) if c.return_suffix == ".ipynb"), None):
            parcel.return_prefix, parcel.return_suffix = notebook.return_prefix, ".ipynb"
        parcel.members += [member for other in others for member in other.members]
        if any(other.person != parcel.person for other in others):
            names = ", ".join(member.filename for _, member in parcel.members)
            parcel.members = []
            parcel.problems.append(f"Not placed: one id comes under different names in {names}.")
        parcels.append(parcel)
    return parcels


def _screen(parcel: StudentFiles) -> None:
    """Keeps the members that may be unpacked, under the names that they will have."""
    allowance, kept = Allowance(), dict[str, zipfile.ZipInfo]()
    # Small files first, so that a huge one does not use up the allowance of the notebook.
    for name, member in sorted(parcel.members, key=lambda each: each[1].file_size):
        path = PurePosixPath(name)
        if not path.parts or any(map(is_clutter, path.parts)):
            continue
        if path.parts[0].casefold() in (TIMESTAMP, SECRET):
            continue  # nbgrader would take it for the exchange's own record.
        parcel.checksums.add(member.CRC)
        try:
            _require_safe(path)
            allowance.spend(name, member.file_size)
        except Unreadable as refusal:
            parcel.problems.append(f"Left out {member.filename}: {refusal}")
            continue
        kept[f"copy-{len(kept)}-{path}" if str(path) in kept else str(path)] = member
    parcel.members = list(kept.items())


def _require_safe(path: PurePosixPath) -> None:
    too_long = any(len(part.encode()) > _MAX_NAME_BYTES for part in path.parts)
    if (
        PureWindowsPath(path).anchor
        or too_long
        or len(path.parts) > _MAX_DEPTH
        or "\0" in str(path)
    ):
        raise Unreadable("its name cannot be used.")


def unpack(archive: zipfile.ZipFile, parcel: StudentFiles) -> Files:
    """A member that cannot be read is added to the parcel's problems."""
    files = {}
    folders = {str(parent) for name, _ in parcel.members for parent in PurePosixPath(name).parents}
    for name, member in parcel.members:
        try:
            if name in folders:
                raise ValueError("a folder has the same name")
            files[name] = read_member(archive, member)
        except ARCHIVE_ERRORS as why:
            parcel.problems.append(f"Left out {member.filename}: {why}.")
    return restore_names(files) if parcel.system == "canvas" else files
