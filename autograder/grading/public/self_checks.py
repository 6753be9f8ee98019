"""Writes the modules that hold an assignment's public tests."""

import inspect
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from autograder.diagnosis.catalogue import Catalogue
from autograder.files import Files
from autograder.generated import PUBLIC_CHECKS, with_header
from autograder.grading.public.excerpts import SUPPORT, Excerpts, module_name, support_source
from autograder.grading.public.literals import IMPORTS, NoLiteral, literal
from autograder.grading.public.recording import NotPublic, recordings
from autograder.harness.places import place_of_test, written_test
from autograder.harness.rubric import CaseRun, Rubric

_MOST_CHARACTERS = 300_000
_MOST_LINES = 3_000_000
_SOLUTION = re.compile(r"BEGIN SOLUTION.*?\n(.*?)\n[^\n]*END SOLUTION", re.S)
_LEAD = re.compile(r"^(?:return\b|[\w., ]+=(?!=))")


class SelfChecks:
    def __init__(self, rubrics: Mapping[str, Rubric], catalogues: Mapping[str, Catalogue]) -> None:
        self.problems: list[str] = []
        self.places: dict[str, str] = {}
        """Where each check's test is, by the check's name."""
        self._catalogues, self._excerpts = catalogues, Excerpts()
        self._checks: list[str] = []
        self._modules: set[str] = set()
        self._covered: set[str] = set()
        for exercise, rubric in rubrics.items():
            tests: dict[Any, list[CaseRun]] = {}
            for case in (case for case in rubric.cases if case.is_public):
                tests.setdefault(written_test(case.test), []).append(case)
            for test, cases in tests.items():
                try:
                    self._add(exercise, test, cases)
                except NotPublic as reason:
                    self._refuse(test, str(reason))
                except NoLiteral as kind:
                    self._refuse(
                        test, f"has a {kind} among its values. Make that in the test's body"
                    )
                except Exception:  # It fails on the reference, which is reported as such.
                    self._covered.add(exercise)

    def _refuse(self, test: Any, reason: str) -> None:
        self.problems.append(f"{place_of_test(test)}: {test.__name__} is public, but {reason}.")

    def _add(self, exercise: str, test: Any, cases: list[CaseRun]) -> None:
        if test.__qualname__ != test.__name__:
            raise NotPublic("is not a top-level function")
        path, alone = Path(inspect.getfile(test)), Excerpts()
        alone.add(path, {test.__name__})
        self._require_no_solution("".join(alone.sources().values()))
        calls = []
        for case in cases:
            replies = recordings(case, exercise, self._catalogues[exercise])
            parts = (f"{module_name(path)}.{test.__name__}", literal(case.arguments), *replies)
            calls.append(
                "    run_case(\n        work,\n"
                + "".join(f"        {p},\n" for p in parts)
                + "    )"
            )
        if sum(map(len, calls)) > _MOST_CHARACTERS:
            raise NotPublic(
                f"its data takes over {_MOST_CHARACTERS:,} characters. Use a small case"
            )
        self._excerpts.add(path, {test.__name__})
        self._modules.add(module_name(path))
        title = " ".join((test.__doc__ or "").strip().partition("\n\n")[0].split())
        name = self._add_check(exercise, test.__name__, title or cases[0].line.title, calls)
        self.places[name] = place_of_test(test)

    def _add_check(self, exercise: str, test: str, title: str, body: list[str]) -> str:
        name = re.sub(r"\W", "_", f"public_{exercise}_{test.removeprefix('test_')}")
        name += f"_{len(self._checks)}" * (name in self.places)
        head = f"@self_check({exercise!r}, max_lines={_MOST_LINES:_})\ndef {name}(work):"
        self._checks.append("\n".join([head, f"    {title!r}", *body]))
        self._covered.add(exercise)
        return name

    def _require_no_solution(self, code: str) -> None:
        """A test may work out what it expects in just the way that the solution does."""
        squeezed = _squeezed(code)
        for exercise, catalogue in self._catalogues.items():
            for part in _SOLUTION.findall(catalogue.source):
                lines = [_squeezed(_LEAD.sub("", line.strip())) for line in part.split("\n")]
                size = sum(map(len, lines))
                if size >= 15 and 2 * sum(len(x) for x in lines if x in squeezed) > size:
                    raise NotPublic(
                        f"holds code from the solution of {exercise}. Compare with "
                        "`work.reference` or with fixed values instead"
                    )

    def files(self, names: Mapping[str, list[str]], checked: Collection[str]) -> Files:
        """An exercise that has neither a public test nor a `checked` of the instructor's is
        checked for its `names`."""
        for exercise in (name for name in names if name not in {*checked, *self._covered}):
            body = f"    require_written(work, *{names[exercise]!r})"
            self._add_check(exercise, "written", "Your answer has taken the stub's place.", [body])
        if not self._checks:
            return {}
        checks = "\n\n\n".join(self._checks)
        imports = [
            line for start, line in IMPORTS.items() if re.search(rf"\b{re.escape(start)}", checks)
        ]
        imports += [f"import {module}" for module in sorted(self._modules)]
        imports += [f"from {SUPPORT} import Recorded, require_written, run_case"]
        imports += ["from selfcheck import self_check"]
        texts = {module_name(path): text for path, text in self._excerpts.sources().items()}
        texts |= {PUBLIC_CHECKS: "\n".join([*imports, "\n", checks, ""]), SUPPORT: support_source()}
        future = "from __future__ import annotations\n\n"
        return {f"{name}.py": with_header(future + text) for name, text in texts.items()}


def _squeezed(code: str) -> str:
    return re.sub(r"#.*|\s", "", code).replace("'", '"')
