"""Guesses what a submission will import. It affects speed alone: any child can import anything.

A process that holds only NumPy forks several times faster than one with scikit-learn and
matplotlib.
"""

import re
import sys
from importlib.machinery import PathFinder
from itertools import islice
from pathlib import Path

from autograder.cells import Role
from autograder.files import Files
from autograder.layout import LAST_BUILT, MASTER_CELLS, Assignment
from autograder.sandbox.protocol import Program

PROBES = "probes.py"
_SEARCHED_BYTES, _SEARCHED_PACKAGES = 1_000_000, 100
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
_IMPORT = re.compile(r"^[ \t]*(?:lazy +)?(?:import +([\w.]+)|from +([\w.]+) +import\b)", re.M)


class NotebookPreloads:
    """For an ordinary assignment. Libraries that may start threads are left to each child."""

    def __init__(self, assignment: Assignment) -> None:
        root, modules = assignment.course.root, list(assignment.source.glob("*.py"))
        folders = (assignment.release, root / LAST_BUILT, root / MASTER_CELLS)
        text = _text([*(path for each in folders for path in each.glob("*")), *modules])
        # In JSON, a line starts after a quotation mark or an escaped line end.
        text = re.sub(r'\\n|"', "\n", text)
        self._light = {"numpy", "IPython", *sys.stdlib_module_names, *(m.stem for m in modules)}
        self._named = sorted({n for n in _imported(text) if _IMPORTS_HEAVY.match(f"import {n}")})
        self.is_always_heavy = self._may_draw(text)

    def _may_draw(self, code: str) -> bool:
        """Any library may load matplotlib, which in a light child would first look for fonts."""
        packages = {name.partition(".")[0] for name in _imported(code)}
        others = islice(packages - self._light, _SEARCHED_PACKAGES)
        is_installed = any(name.isidentifier() and PathFinder.find_spec(name) for name in others)
        return is_installed or bool(re.search(r"%(?:matplotlib|pylab)", code))

    def imports(self, heavy: bool) -> list[str]:
        libraries = [f"{name}?" for name in self._named]
        return ["numpy.random", _NOTEBOOK, *([_PLOTS, *libraries] if heavy else [])]

    def is_heavy(self, code: str) -> bool:
        return self.is_always_heavy or self._may_draw(code)


def _imported(code: str) -> list[str]:
    return [name or source for name, source in _IMPORT.findall(code)]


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
