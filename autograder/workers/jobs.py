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
lazy from autograder.grading.proof.problems import all_problems
lazy from autograder.grading.proof.prove import prove
lazy from autograder.grading.synthetic_class import notebooks

AnyGrader = Grader | OrdinaryGrader


def make_grader(assignment: Assignment, sandboxes: SandboxPool) -> AnyGrader:
    if assignment.is_ordinary:
        return OrdinaryGrader(assignment, sandboxes)
    try:
        return Grader(assignment, sandboxes)
    except Exception as error:
        raise all_problems(assignment, error) from None


def answer(grader: AnyGrader, request: Request) -> object:
    if isinstance(request, GetOutline):
        return grader.outline()
    if isinstance(grader, OrdinaryGrader):
        if isinstance(request, Grade):
            return grader.grade(request.upload, request.detail, request.notebook)
        raise CourseError("That takes an assignment with a hidden suite, not an ordinary one.")
    match request:
        case Grade():
            return grader.grade(request.upload, request.detail, request.notebook, request.recorded)
        case Verify():
            return prove(grader, request.source_notebook, request.rules)
        case PlanAudit():
            return plan(grader, request.with_mutants)
        case AuditJob():
            return run(grader, request)
        case MakeClass():
            return notebooks(grader, request.count, request.wrong_one_in)
        case _:
            assert_never(request)
