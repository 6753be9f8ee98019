"""Where a named mistake lies in the reference, which hints at where it lies in a student's code."""

from collections.abc import Sequence

from autograder.repair.likeness import Likeness, Words, overlap, words
from autograder.repair.program import Program, Statement

_Outline = tuple[str, int, tuple[str, ...]]


class KnownMistakes:
    def __init__(self, reference: Program, mistaken: Sequence[str]) -> None:
        """`mistaken` are versions of the reference that behave as the student's code does."""
        self.spoilt: set[Statement] = set()
        """The statements of the reference that a mistake rewrites, moves or drops."""
        self._added: list[Words] = []
        self.right_words: set[str] = set()
        self.wrong_words: set[str] = set()
        right = {_outline(statement): statement for statement in reference.statements}
        for text in mistaken:
            wrong = {_outline(statement) for statement in Program({0: text}).statements}
            gone, come = right.keys() - wrong, wrong - right.keys()
            self.spoilt |= {right[outline] for outline in gone}
            self._added += [frozenset(outline[-1]) for outline in come]
            before, after = ({w for outline in side for w in outline[-1]} for side in (gone, come))
            self.right_words |= before - after
            self.wrong_words |= after - before

    def __bool__(self) -> bool:
        return bool(self.spoilt or self._added)

    def resemblance(self, statement: Statement, likeness: Likeness) -> float:
        """Of a student's statement to one that a mistake touches, from 0 to 1."""
        alignment, wording = likeness.alignment(statement), frozenset(words(statement.head))
        return max(
            [
                *(weight for model, weight in alignment.items() if model in self.spoilt),
                *(overlap(wording, added) for added in self._added),
            ],
            default=0.0,
        )


def _outline(statement: Statement) -> _Outline:
    return statement.function.name, statement.loops, words(statement.head)
