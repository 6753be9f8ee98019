"""Whole `neurons` submissions, written and labelled by models that had not seen the grader."""

import tomllib
from dataclasses import dataclass, field

from support import ROOT, notebooks

SETS = sorted(path.name for path in (ROOT / "tests/data/corpus").iterdir() if path.is_dir())


@dataclass
class Sample:
    name: str
    cells: dict[str, str]
    exercise: str | None = None
    """The exercise that was made wrong."""
    mistakes: list[str] = field(default_factory=list)
    also: list[str] = field(default_factory=list)
    """Exercises that inherit the mistake."""
    what: str = ""

    @property
    def kind(self):
        return ("unlisted", "single", "pair")[len(self.mistakes)] if self.exercise else "right"

    def notebook(self):
        return notebooks.as_bytes(notebooks.answered(**self.cells))


def samples(*sets):
    for folder in sets or SETS:
        for path in sorted((ROOT / "tests/data/corpus" / folder).glob("*.toml")):
            style = tomllib.loads(path.read_text(encoding="utf-8"))
            yield Sample(f"{folder}/{path.stem}", style["cells"])
            for number, wrong in enumerate(style["wrong"]):
                exercise = wrong["exercise"]
                source = style["cells"][exercise]
                for old, new in wrong["edits"]:
                    assert old in source
                    source = source.replace(old, new, 1)
                name, cells = f"{folder}/{path.stem}/{number}", style["cells"] | {exercise: source}
                labels = (wrong["mistakes"], wrong.get("also", []), wrong["what"])
                yield Sample(name, cells, exercise, *labels)
