"""When and how a submission arrived.

The receipt is a dot-file in the submission's folder, so it moves to `replaced/` with the work. No
collection copies dot-files, so a student cannot send one, and no grade depends on it.
"""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.course.late.times import parse_timestamp
from autograder.errors import CourseError, require_format
from autograder.files import write_atomically
from autograder.intake.upload import TIMESTAMP, read_upload

FILE_NAME = ".receipt.json"
FORMAT = 2


class Receipt(msgspec.Struct):
    format: int = FORMAT
    student: str = ""
    """Whom the work was collected for. It tells a copied or renamed folder from the original."""
    time: datetime | None = None
    """When it was handed in, by the instructor's word. It overrides everything else."""
    system: str | None = None
    collected: datetime | None = None
    marked_late: bool | None = None
    """Canvas's verdict."""
    listed: datetime | None = None
    """The time in Moodle's worksheet, on the instructor's clock."""
    draft: bool = False
    """Moodle's worksheet says that the student never pressed Submit."""
    arrived: datetime | None = None
    """When the files last changed in the exchange, by the file system's own clock."""
    content: str = ""
    """A digest of the files as downloaded, so that a repeat spares the instructor's repairs."""
    serial: int = 0
    """Canvas's highest attachment id, which grows with each upload."""
    return_prefix: str = ""
    """The LMS gives this student the feedback files whose paths start so."""
    return_suffix: str = ""
    """How the name of that upload ends. Canvas gives the feedback file its name."""
    problems: list[str] = []


def read_receipt(folder: Path) -> Receipt:
    path = folder / FILE_NAME
    if not path.is_file():
        return Receipt()
    try:
        receipt = msgspec.json.decode(path.read_bytes(), type=Receipt)
    except msgspec.DecodeError as error:
        raise CourseError(f"{path} cannot be read: {error}. Delete it and collect again.") from None
    require_format(receipt.format, FORMAT, str(path))
    return receipt


def write_receipt(folder: Path, receipt: Receipt) -> None:
    write_atomically(folder / FILE_NAME, msgspec.json.encode(replace(receipt, format=FORMAT)))


def exchange_time(folder: Path) -> datetime | None:
    stamp = read_upload(folder / TIMESTAMP).files.get(TIMESTAMP)
    return parse_timestamp(stamp) if stamp else None
