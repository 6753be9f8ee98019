"""An assignment's reference solutions, to which edits of either kind can be applied."""

import ast
from collections.abc import Mapping, Sequence
from functools import lru_cache

from autograder.adaptation.renames import Naming, Renames, functions
from autograder.diagnosis.edits import Edit, TextEdit, apply_edit
from autograder.diagnosis.syntax.bracketed import as_code, bracketed
from autograder.diagnosis.syntax.tree_edits import Rewrite, TreeEdit

_OWN = "_of_the_edit"
"""Ends a name in an edit that a renamed variable has taken since."""
_Parts = list[tuple[str, str]]
"""Bracketed code, cut before each outermost function, with the scope of each part."""


class Solutions:
    def __init__(self, texts: Mapping[str, str], namings: Sequence[Naming] = ()) -> None:
        self.texts, self._namings = texts, namings
        self._naming_of: dict[TreeEdit, Naming] = {}
        self._rewrites: dict[tuple[TreeEdit, str, str], list[Rewrite]] = {}

    def edited(self, exercise: str, edits: Sequence[Edit]) -> str | None:
        """None if one does not fit. Text edits need the solution's own text, so they come first."""
        text: str | None = self.texts[exercise]
        text_edits: list[TextEdit] = [edit for edit in edits if not isinstance(edit, TreeEdit)]
        for text_edit in text_edits:
            text = text and apply_edit(text, text_edit)
        if not text or len(text_edits) == len(edits):
            return text
        parts = self._parts(text)
        for edit in edits:
            if isinstance(edit, TreeEdit):
                parts, places = self._apply(edit, exercise, parts)
                if not all(places):
                    return None
        return _code(parts)

    def places(self, exercise: str, edit: TreeEdit) -> list[int]:
        """How many each of its steps finds."""
        return self._apply(edit, exercise, self._parts(self.texts[exercise]))[1]

    def _parts(self, text: str) -> _Parts:
        """Scopes matter only once something has been renamed."""
        return _bracketed_parts(text, by_function=bool(self._namings))

    def _apply(self, edit: TreeEdit, exercise: str, parts: _Parts) -> tuple[_Parts, list[int]]:
        places, result = [0] * len(edit.steps), []
        renames = self._naming(edit).get(exercise, {}) if self._namings else {}
        for scope, code in parts if exercise in (edit.exercises or [exercise]) else ():
            key = (edit, exercise, scope) if renames else (edit, "", "")
            if not (rewrites := self._rewrites.get(key)):
                rewrites = self._rewrites[key] = _rewrites(edit, renames, scope)
            for number, rewrite in enumerate(rewrites):
                code, found = rewrite.apply(code)
                places[number] += found
            result.append((scope, code))
        return result, places

    def _naming(self, edit: TreeEdit) -> Naming:
        """The names that an edit was written with: the oldest under which it makes sense."""
        if edit not in self._naming_of:
            sensible = (naming for naming in self._namings if self._makes_sense(edit, naming))
            self._naming_of[edit] = next(sensible, {})
        return self._naming_of[edit]

    def _makes_sense(self, edit: TreeEdit, naming: Naming) -> bool:
        """It fits a solution, and takes no name from it that came later."""
        trial = Solutions(self.texts, [naming])
        trial._naming_of[edit] = naming
        texts = [text for exercise in self.texts if (text := trial.edited(exercise, [edit]))]
        later = [name + _OWN for name in edit.borrowed_names()]
        return bool(texts) and not any(name in text for name in later for text in texts)


def _rewrites(edit: TreeEdit, renames: Renames, scope: str) -> list[Rewrite]:
    former = renames.get("", {}) | renames.get(scope, {})
    names = {new: new + _OWN for new in former} | {old: new for new, old in former.items()}
    return [Rewrite(step, names) for step in edit.steps]


@lru_cache(maxsize=256)
def _bracketed_parts(text: str, by_function: bool) -> _Parts:
    """Code that does not parse has none, so no edit fits it."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return []
    coming = [(scope, f"def {function.name}") for scope, function in functions(tree) if by_function]
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line in bracketed(tree).split("\n"):
        head = line.strip().removeprefix("async ").partition("(")[0].partition("[")[0]
        if coming and head == coming[0][1]:
            parts.append((coming.pop(0)[0], []))
        parts[-1][1].append(line)
    return [(scope, "\n".join(lines)) for scope, lines in parts]


def _code(parts: _Parts) -> str:
    return as_code("\n".join([code for _, code in parts]))
