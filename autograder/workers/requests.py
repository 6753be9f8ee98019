"""What the driver can ask of a worker. `jobs.py` answers."""

from typing import Any

from msgspec import Struct

from autograder.intake.upload import Upload
from autograder.replies import AuditJob, Detail
from autograder.results import Result


class GetOutline(Struct):
    pass


class Grade(Struct):
    upload: Upload
    detail: Detail
    notebook: bool
    recorded: Result | None = None


class Verify(Struct):
    source_notebook: bytes
    rules: dict[str, Any]


class PlanAudit(Struct):
    with_mutants: bool


class MakeClass(Struct):
    count: int
    wrong_one_in: int


Request = GetOutline | Grade | Verify | PlanAudit | AuditJob | MakeClass
