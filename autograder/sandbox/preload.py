"""Guesses what a submission will import. It affects speed alone: any child can import anything.

A process that holds only NumPy forks several times faster than one with scikit-learn and
matplotlib.
"""

import re
from pathlib import Path

from autograder.cells import Role
from autograder.files import Files
from autograder.layout import LAST_BUILT, MASTER_CELLS, Assignment
from autograder.sandbox.protocol import Program

PROBES = "probes.py"
_SEARCHED_BYTES = 1_000_000
_IMPORTS_HEAVY = re.compile(
    r"\b(?:from +|import +(?:[\w. ]+, *)*)(?:sklearn|matplotlib|pylab|scipy|pandas|seaborn)\b"
)
_HEAVY_LIBRARIES = [
    "matplotlib.pyplot",
    "pandas",
    "sklearn.datasets",
    "sklearn.linear_model",
    "sklearn.model_selection",
    "sklearn.pipeline",
]


_NOTEBOOK, _PLOTS = "autograder.sandbox.inside.notebook", "autograder.sandbox.inside.inline_plots"
_HEAVY_MODULE = re.compile(
    r"\b(?:from|import) +((?:sklearn|matplotlib|scipy|pandas|seaborn)[\w.]*)"
)


class NotebookPreloads:
    """For an ordinary assignment. Libraries that may start threads are left to each child."""

    def __init__(self, assignment: Assignment) -> None:
        root, source = assignment.course.root, assignment.source
        folders = (assignment.release, root / LAST_BUILT, root / MASTER_CELLS)
        text = _text([*(path for each in folders for path in each.glob("*")), *source.glob("*.py")])
        self._named = sorted(set(_HEAVY_MODULE.findall(text.replace("\\n", "\n"))))
        self.is_always_heavy = bool(self._named)

    def imports(self, heavy: bool) -> list[str]:
        libraries = [f"{name}?" for name in self._named] or ["pandas"]
        return ["numpy.random", _NOTEBOOK, *([_PLOTS, *libraries] if heavy else [])]

    def is_heavy(self, code: str) -> bool:
        return bool(self.is_always_heavy or _IMPORTS_HEAVY.search(code) or "%matplotlib" in code)


class Preloads:
    def __init__(self, assignment: Assignment, files: Files) -> None:
        """`files` are the course's modules that the sandbox gets."""
        users = _text([*assignment.suite.rglob("*.py"), *assignment.release.glob("*.ipynb")])
        imported = {*re.findall(r"\b(?:from|import) +(\w+)", users), "probes"}
        self._modules = sorted(name for name in imported if f"{name}.py" in files)
        always_run = _text([*assignment.answer_files(), *assignment.suite.glob(PROBES)])
        self.is_always_heavy = bool(_IMPORTS_HEAVY.search(always_run))
        self._heavy_helpers = {
            name
            for source in (_text([path]) for path in assignment.source.glob("*.py"))
            if _IMPORTS_HEAVY.search(source)
            for name in re.findall(r"^def (\w+)", source, re.M)
            if re.search(rf"\b{name}\b", users)
        }

    def imports(self, heavy: bool) -> list[str]:
        return ["numpy.random", *(_HEAVY_LIBRARIES if heavy else []), *self._modules]

    def is_heavy(self, program: Program) -> bool:
        modules = (data for name, data in program.own_files.items() if name.endswith(".py"))
        own = [cell.source for cell in program.cells if cell.role != Role.SETUP]
        code = "\n".join([*own, b"\n".join(modules)[:_SEARCHED_BYTES].decode(errors="replace")])
        called = set(re.findall(r"(?<![\w.])(\w+)\(", code)) - set(re.findall(r"def (\w+)", code))
        return bool(
            self.is_always_heavy or _IMPORTS_HEAVY.search(code) or called & self._heavy_helpers
        )


def _text(paths: list[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8-sig", errors="replace") for path in paths)
