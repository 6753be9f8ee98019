"""Answers the driver's requests, in a worker. What few of them need is imported only then."""

from typing import assert_never

from autograder.errors import CourseError
from autograder.grading.grader import Grader
from autograder.layout import Assignment
from autograder.ordinary.grader import OrdinaryGrader
from autograder.replies import AuditJob
from autograder.sandbox.pool import SandboxPool
from autograder.workers.requests import GetOutline, Grade, MakeClass, PlanAudit, Request, Verify
lazy from autograder.grading.audit_jobs import plan, run
lazy from autograder.grading.synthetic_class import notebooks
lazy from autograder.grading.verify_release import verify

AnyGrader = Grader | OrdinaryGrader


def make_grader(assignment: Assignment, sandboxes: SandboxPool) -> AnyGrader:
    return (OrdinaryGrader if assignment.is_ordinary else Grader)(assignment, sandboxes)


def answer(grader: AnyGrader, request: Request) -> object:
    if isinstance(request, GetOutline):
        return grader.outline()
    if isinstance(request, Grade):
        return grader.grade(request.upload, request.detail, request.notebook)
    if isinstance(grader, OrdinaryGrader):
        raise CourseError("That takes an assignment with a hidden suite, not an ordinary one.")
    match request:
        case Verify():
            return verify(grader, request.source_notebook, request.rules)
        case PlanAudit():
            return plan(grader, request.with_mutants)
        case AuditJob():
            return run(grader, request)
        case MakeClass():
            return notebooks(grader, request.count, request.wrong_one_in)
        case _:
            assert_never(request)
