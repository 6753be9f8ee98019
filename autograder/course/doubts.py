"""The doubts that a result or a mark can raise, in the instructor's words."""

from collections.abc import Collection, Iterator

from autograder.cells import answer_id, check_id, is_check
from autograder.course.final_grade import Doubt, Question
from autograder.gradebook.cell_mark import CellMark
from autograder.gradebook.outdated_marks import Outdated
from autograder.results import Result, Status

_GRADE = "Run `autograder grade`."
NEW_WORK = Doubt(Status.NOT_GRADED, "The latest work is not graded yet.", _GRADE)
NEW_BASIS = Doubt(
    Status.NOT_GRADED,
    "The suite, the solutions, the handout or the settings changed since this was graded.",
    _GRADE,
)
OTHER_GRADEBOOK = Doubt(
    Status.NOT_GRADED, "The gradebook's points or scores are not those of the result.", _GRADE
)
NOTHING_SENT = Doubt(
    Status.MISSING,
    "Nothing was handed in.",
    "That is not a zero, unless you export --missing-zero.",
)


def uncollected(student: str, cause: str) -> Doubt:
    return Doubt(
        Status.HELD,
        f"Newer work arrived, but was not collected. {cause}",
        "Collect again, or do without it: `autograder settle`.",
        Question.UNCOLLECTED_WORK,
        student,
    )


def unsure_team(cause: str) -> Doubt:
    return Doubt(Status.HELD, cause, "Say who is in which team with `autograder teams`.")


def removed(now_with: list[str]) -> Doubt:
    renamed = f" The same files are under {' and '.join(now_with[:3])}." if now_with else ""
    return Doubt(
        Status.HELD,
        f"The work that was graded is gone from submitted/.{renamed}",
        "Put it back, and its marks count again; or count it as missing: `autograder settle`.",
        Question.REMOVED_WORK,
    )


def grader_error(result: Result) -> Doubt:
    cause = " ".join(result.notes).strip().partition("\n")[0]
    return Doubt(Status.GRADER_ERROR, cause, "Fix the cause, then run `autograder grade`.")


def nothing_to_grade(result: Result | None, problems_in_collecting: list[str]) -> Doubt:
    if result and result.status is Status.UNREADABLE:
        cause = " ".join(result.notes)
    elif problems_in_collecting:
        cause = "None of the files could be collected."
    else:
        return NOTHING_SENT
    return Doubt(Status.UNREADABLE, cause, "Ask for it again, or mark every cell by hand.")


def in_exercises(result: Result | None, marked: Collection[str] = ()) -> Iterator[Doubt]:
    """The holds that the grader put on exercises. A cell that is `marked` by hand has none."""
    for name, exercise in result.exercises.items() if result else ():
        if exercise.hold and check_id(name) not in marked:
            yield Doubt(
                Status.HELD,
                f"{name}: {exercise.hold.reason}",
                f"{exercise.hold.remedy} Or mark it by hand, or accept the {exercise.score:g} of "
                f"{exercise.max_score:g} shown so far: `autograder settle`.",
                Question.HELD_EXERCISE,
                check_id(name),
            )


def in_marks(cells: dict[str, CellMark], outdated: dict[str, Outdated]) -> Iterator[Doubt]:
    for name, cell in cells.items():
        if reason := cell.by_hand and _why_outdated(name, cell, outdated.get(name)):
            remedy = "Mark it again, with `autograder mark` or `autograder settle`."
            yield Doubt(Status.HELD, reason, remedy, Question.OUTDATED_MARK, name)


def _why_outdated(name: str, cell: CellMark, then: Outdated | None) -> str | None:
    """A written answer that changed is simply unmarked again."""
    given = f"{answer_id(name)} was given {_figure(cell.score)} by hand"
    if cell.flagged and then and then.max_score != cell.max_score:
        return f"{given} out of {then.max_score:g}, but is now worth {cell.max_score:g}."
    if cell.manual is not None and not 0 <= cell.manual <= cell.max_score:
        return f"{given}, but is worth from 0 to {cell.max_score:g}."
    if cell.flagged and then and then.automatic != cell.automatic and is_check(name):
        moved = f"from {_figure(then.automatic)} to {_figure(cell.automatic)}"
        return f"{given}, and its automatic score has since gone {moved}."
    if cell.flagged and is_check(name):
        return f"{given}, and its code or its points have changed since."
    return None


def _figure(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"


def unmarked(cells: dict[str, CellMark]) -> Doubt:
    names = [
        f"{name} (changed since it was marked)" if cell.by_hand else name
        for name, cell in sorted(cells.items())
    ]
    remedy = "Mark them with `autograder mark`, or export --unfinished."
    return Doubt(Status.UNMARKED, f"To be marked: {', '.join(names)}.", remedy)
