"""Answers the driver's requests, in a worker. What few of them need is imported only then."""

from typing import assert_never

from autograder.grading.grader import Grader
from autograder.replies import AuditJob
from autograder.workers.requests import GetOutline, Grade, MakeClass, PlanAudit, Request, Verify


def answer(grader: Grader, request: Request) -> object:
    match request:
        case GetOutline():
            return grader.outline()
        case Grade():
            return grader.grade(request.upload, request.detail, request.notebook)
        case Verify():
            from autograder.grading.verify_release import verify

            return verify(grader, request.source_notebook, request.rules)
        case PlanAudit():
            from autograder.grading.audit_jobs import plan

            return plan(grader, request.with_mutants)
        case AuditJob():
            from autograder.grading.audit_jobs import run

            return run(grader, request)
        case MakeClass():
            from autograder.grading.synthetic_class import notebooks

            return notebooks(grader, request.count, request.wrong_one_in)
        case _:
            assert_never(request)
