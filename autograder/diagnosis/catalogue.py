"""One exercise's reference solution, with the variations that the course accepts or names."""

import ast
import runpy
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import NamedTuple

from autograder.adaptation.renames import read_namings
from autograder.diagnosis.edit_faults import blame_faults, edit_faults
from autograder.diagnosis.edits import Edit
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.diagnosis.syntax.tree_edits import TreeEdit
from autograder.diagnosis.variations import Convention, Mistake, Variation
from autograder.errors import CourseError
from autograder.harness.code_under_test import ReferenceCode, ReferenceFailed
from autograder.harness.earlier_code import EarlierCode, load_earlier_code
from autograder.layout import Assignment
from autograder.settings import FILE_NAME

_CACHED_VARIANTS = 4000
_MOST_MIXES = 256
_FOLLOWS = -1


class EditChoice(NamedTuple):
    variation: Variation
    number: int

    @property
    def edit(self) -> Edit:
        follows = self.variation.follows if isinstance(self.variation, Convention) else None
        return follows if follows and self.number == _FOLLOWS else self.variation.edits[self.number]


Variant = tuple[EditChoice, ...]
"""A guess at what the student wrote: the reference with these variations."""


class Catalogue:
    def __init__(
        self, solutions: Solutions, exercise: str, every: list[Variation], accept: dict[str, bool]
    ):
        self._solutions, self._exercise = solutions, exercise
        self.source, self.earlier = solutions.texts[exercise], EarlierCode()
        self._rank = {variation: rank for rank, variation in enumerate(every)}
        self.examples: dict[Variation, list[EditChoice]] = {}
        """Each variation's edits that fit this exercise."""
        for variation in every:
            edits = variation.edits if exercise in (variation.only or [exercise]) else []
            fitting = [n for n, edit in enumerate(edits) if solutions.edited(exercise, [edit])]
            if fitting:
                self.examples[variation] = [EditChoice(variation, number) for number in fitting]
        self.accepted = {v.id for v in every if accept.get(v.id, isinstance(v, Convention))}
        on = [v for v in self.examples if isinstance(v, Convention) and v.id in self.accepted]
        self.conventions = [convention for convention in on if not convention.follows]
        self.free_choices = tuple(EditChoice(v, _FOLLOWS) for v in on if v.follows)
        self.mistakes = [variation for variation in self.examples if variation not in on]
        """Promoted mistakes stay here, at no cost. Conventions that are off join them."""
        self._variants: dict[frozenset[EditChoice], ReferenceCode | None] = {}
        self._in_use: dict[ReferenceCode, frozenset[EditChoice]] = {}
        self._is_variable: dict[str, bool] = {}

    @cached_property
    def mixes(self) -> list[Variant]:
        """Every way of following the accepted conventions and promoted mistakes, plainest first."""
        promoted = [mistake for mistake in self.mistakes if mistake.id in self.accepted]
        options = [[None, *self.choices(variation)] for variation in (*self.conventions, *promoted)]
        mixes = ((*self.free_choices, *filter(None, mix)) for mix in product(*options))
        return sorted(filter(self._code, islice(mixes, _MOST_MIXES)), key=len)

    @property
    def has_promoted(self) -> bool:
        return any(mistake.id in self.accepted for mistake in self.mistakes)

    def choices(self, variation: Variation) -> list[EditChoice]:
        """The edits to try on a student."""
        if isinstance(variation, Convention) and variation.follows:
            return [EditChoice(variation, _FOLLOWS)]
        if isinstance(variation, Mistake) and (variation.named_by_test or variation.on_timeout):
            return []
        return self.examples[variation][: 1 if spoiler(variation) else None]

    def mistake(self, mistake_id: str) -> Variation:
        """A test that sees a mistake for itself may name it in any exercise."""
        for mistake in (*self.mistakes, *(v for v in self._rank if isinstance(v, Mistake))):
            if mistake.id == mistake_id:
                return mistake
        raise LookupError(f"the solutions' folder defines no mistake {mistake_id!r}")

    def text(self, variant: Iterable[EditChoice]) -> str | None:
        """As a student might lay it out. None if the edits do not combine."""
        choices = list(variant)
        code = self._code(choices)
        is_rewritten = any(isinstance(choice.edit, TreeEdit) for choice in choices)
        return _tidy(code) if code and is_rewritten else code

    def _code(self, variant: Iterable[EditChoice]) -> str | None:
        """The edits apply in the order in which their variations are listed."""
        choices = sorted(variant, key=lambda choice: self._rank[choice.variation])
        return self._solutions.edited(self._exercise, [choice.edit for choice in choices])

    def is_variable(self, name: str) -> bool:
        if name not in self._is_variable:
            self._is_variable[name] = self.reference(()).is_variable(name)
        return self._is_variable[name]

    def forget_objects(self) -> None:
        """Drop the models that tests had the references make for the last student, and the
        variants with several mistakes, of which there are thousands."""
        for code, variant in self._in_use.items():
            code.forget_objects()
            if sum(isinstance(choice.variation, Mistake) for choice in variant) > 1:
                code.unload()
        self._in_use.clear()

    def reference(self, variant: Variant) -> ReferenceCode:
        key = frozenset(choice for choice in variant if not spoiler(choice.variation))
        if key not in self._variants:
            if len(self._variants) >= _CACHED_VARIANTS:
                # Each search goes through them in one order, so the oldest are wanted soonest.
                self._variants.popitem()
            text = self._code(key)
            self._variants[key] = ReferenceCode(text, self.earlier) if text else None
        if code := self._variants[key]:
            self._in_use[code] = key
            return code
        raise ReferenceFailed("These variations do not combine.")


@lru_cache(maxsize=_CACHED_VARIANTS)
def _tidy(code: str) -> str:
    return ast.unparse(ast.parse(code)) + "\n"


def spoiler(variation: Variation) -> bool:
    return isinstance(variation, Mistake) and variation.spoils is not None


def is_free_choice(choice: EditChoice) -> bool:
    return choice.number == _FOLLOWS


def load_catalogues(assignment: Assignment, exercises: Iterable[str]) -> dict[str, Catalogue]:
    """Variations are the lists CONVENTIONS and MISTAKES of the other files beside the solutions."""
    wanted = list(exercises)
    # A variation may fit only an exercise that is skipped.
    others = (path.stem for path in assignment.answer_files() if assignment.settings.skip)
    sources = {name: assignment.solution_text(name) for name in (*wanted, *others)}
    paths = [path for path in sorted(assignment.solutions.glob("*.py")) if path.stem not in sources]
    modules = [runpy.run_path(str(path)) for path in paths]
    every = [v for name in ("CONVENTIONS", "MISTAKES") for m in modules for v in m.get(name, [])]
    accept = assignment.settings.accept
    if unknown := set(accept) - {variation.id for variation in every}:
        raise CourseError(
            f"{FILE_NAME} names {', '.join(sorted(unknown))}, but {assignment.name} has no such "
            f"convention or mistake. It has: {', '.join(dict.fromkeys(v.id for v in every))}."
        )
    fatal = {v.id: v.fatal for v in every if isinstance(v, Mistake) and v.fatal}
    refused = [f"{name} cannot be accepted. {fatal[name]}" for name in fatal if accept.get(name)]
    if refused:
        advice = f"Take it out of [assignments.{assignment.name}.accept] in {FILE_NAME}."
        raise CourseError(" ".join([*refused, advice]))
    changed = {name: text for name, text in assignment.last_built().items() if name in sources}
    now = Solutions(sources, assignment.namings())
    built = Solutions(sources | changed, read_namings(assignment.solutions)) if changed else now
    if faults := [*edit_faults(every, now, built), *blame_faults(every, assignment.suite)]:
        raise CourseError(
            f"The conventions and mistakes of {assignment.name} do not fit its solutions:\n"
            + "".join(f"  {fault}\n" for fault in faults)
            + f"Change the solution back, or mend them in solutions/{assignment.name}/. "
            "To drop one from an exercise, list the others in its `only`."
        )
    catalogues = {name: Catalogue(now, name, every, accept) for name in wanted}
    earlier = load_earlier_code(assignment, sources)
    for name, catalogue in catalogues.items():
        catalogue.earlier = earlier[name]
    return catalogues
