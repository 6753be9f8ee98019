"""The floor that on-time work sets for a late resubmission."""

from pathlib import Path

from autograder.course.arrival import read_receipt
from autograder.course.basis import Basis
from autograder.course.final_grade import Doubt, FinalGrade
from autograder.course.late.deadline import Deadline
from autograder.course.late.penalty import early_timestamp
from autograder.gradebook.replaced_work import ReplacedWork, answer_digest
from autograder.intake.upload import read_upload
from autograder.layout import Assignment
from autograder.results import Result, Status


def on_time_result(folder: Path, history: ReplacedWork, basis: Basis) -> Result | None:
    """None unless the work in `folder` has a result from the present suite and settings."""
    sent = read_upload(folder).fingerprint()
    result = history.results.get(sent)
    return result if result and basis.gave(result, history.fingerprints.get(sent)) else None


def protect_on_time_grade(
    grade: FinalGrade,
    assignment: Assignment,
    deadline: Deadline,
    history: ReplacedWork,
    basis: Basis,
) -> None:
    """The student gets the better of the late work, less its penalty, and the on-time work."""
    folder, latest = grade.on_time_work, grade.result
    assert folder and latest
    where, result = assignment.course.shown(folder), on_time_result(folder, history, basis)
    if result is None:
        reason = f"The on-time work in {where} is not graded."
        grade.doubts.append(Doubt(Status.LATE_UNDECIDED, reason, "Run `autograder grade`."))
        return
    history.keep_marks(latest, grade.cells)
    scores = {name: history.score(result, name) for name in grade.cells}
    if not result.was_read and all(score is None for score in scores.values()):
        grade.remarks.append(f"Late work replaced the work in {where}, which is {result.status}.")
        return
    earned = round(sum(score or 0.0 for score in scores.values()), 6)
    # An answer that did not change gets its mark in the formgrader, with the late work.
    unmarked = [
        name
        for name, cell in grade.cells.items()
        if scores[name] is None
        and not (cell.needs_person and answer_digest(result, name) == answer_digest(latest, name))
    ]
    at_best = earned + sum(grade.cells[name].max_score for name in unmarked)
    ungradable = [d for d in grade.doubts if d.status in (Status.UNREADABLE, Status.MISSING)]
    if ungradable:  # Marks that are left in its cells were given to the work that it replaced.
        grade.doubts = [doubt for doubt in grade.doubts if doubt not in ungradable]
        grade.penalty = grade.raw_score
    late_score = grade.score
    grade.on_time_score = earned
    grade.penalty = round(max(0.0, grade.raw_score - grade.score), 6)

    arrival = deadline.arrival(grade.student, folder, read_receipt(folder))
    if arrival.is_backdated and at_best > late_score:
        grade.doubts.append(early_timestamp(assignment, folder, arrival, deadline))
    if unmarked and at_best > grade.score:
        reason = f"The on-time work in {where} could earn up to {at_best:g}."
        remedy = f"Mark its {', '.join(unmarked)} with `autograder mark-on-time`."
        grade.doubts.append(Doubt(Status.LATE_UNDECIDED, reason, remedy))
    if not grade.has_score:
        return
    if ungradable or earned > late_score:
        outcome = "cannot be graded" if ungradable else f"would get {late_score:g}"
        grade.remarks.append(
            f"The late resubmission {outcome}, so the {earned:g} earned on time stand ({where})."
        )
    elif not grade.awaits(Status.LATE_UNDECIDED):
        grade.remarks.append(f"The late resubmission counts. The on-time work earned {earned:g}.")
