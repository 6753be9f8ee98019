"""Once something is known to be wrong with an assignment, finds all else that is. In a worker."""

import ast
import contextlib
import importlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.adaptation.notebook import Adapted
from autograder.diagnosis.catalogue import Catalogue, load_catalogues
from autograder.diagnosis.run_case import CaseRunner
from autograder.diagnosis.syntax.solutions import Solutions
from autograder.errors import CourseError, Problems
from autograder.grading.proof.own_checks import install_public_checks, self_check_problems
from autograder.harness.cases import CaseStore
from autograder.harness.code_under_test import ReferenceCode
from autograder.harness.collect import load_rubrics
from autograder.harness.data_files import enter_workers_copy
from autograder.harness.earlier_code import CourseCell, load_earlier_code
from autograder.harness.places import located, place_of_test
from autograder.harness.rubric import CaseRun, Rubric
from autograder.intake.handout import Handout
from autograder.layout import Assignment


def all_problems(assignment: Assignment, error: Exception) -> Exception:
    """The list of them, or `error` itself if a second look finds none."""
    known = error.problems if isinstance(error, Problems) else []
    try:
        found = [*_Survey(assignment).problems, *known]
    except CourseError, OSError, ValueError:  # The handout is missing or damaged.
        return error
    return Problems(assignment.name, found) if found else error


class _Survey:
    def __init__(self, assignment: Assignment) -> None:
        self.problems: list[str] = []
        self._assignment, self._shown = assignment, assignment.course.shown
        self._notebook = self._shown(assignment.source / assignment.notebook_name)
        handout = json.loads(assignment.handout_bytes())
        self._dropped = Adapted.of(handout).dropped
        self._cells = {
            marks.get("grade_id", f"number {number}"): (marks, "".join(cell["source"]))
            for number, cell in enumerate(handout["cells"], 1)
            for marks in [cell["metadata"].get("nbgrader", {})]
            if cell["cell_type"] == "code"
        }
        stubs = {
            n: text
            for n, (m, text) in self._cells.items()
            if m.get("solution") and not m.get("grade")
        }
        enter_workers_copy(assignment)
        broken = self._uncompilable()
        if not broken:
            with self._noting(self._notebook):
                Handout(assignment)
        rubrics: dict[str, Rubric] = {}
        with self._noting(self._shown(assignment.suite)):
            rubrics = load_rubrics(assignment, CaseStore(assignment.suite), unloaded := list[str]())
            self.problems += unloaded
            self._compare_exercises(rubrics, stubs, is_whole=not unloaded)
            if not unloaded and not broken:
                self._check_variations(rubrics, stubs)
        catalogues = self._plain_catalogues([name for name in stubs if name not in broken])
        rubrics = {name: rubrics[name] for name in catalogues if name in rubrics}
        for name, rubric in rubrics.items():
            self._run_tests(rubric, catalogues[name], stubs[name])
        if "checks" not in broken:
            with self._noting(self._shown(assignment.source / "checks.py")):
                self._check_self_checks(rubrics, catalogues)

    @contextlib.contextmanager
    def _noting(self, place: str) -> Iterator[None]:
        try:
            yield
        except CourseError as error:
            self.problems.append(f"{place}: {error}")
        except Exception as error:
            place, cause = located(error, self._assignment, place)
            self.problems.append(f"{place}: {cause}{self._advice(cause)}")

    def _advice(self, cause: str) -> str:
        if cause.startswith("FileNotFoundError"):
            return f". Data files go into {self._shown(self._assignment.source)}/."
        name = re.match(r"NameError: (?:name )?['`](\w+)", cause)
        for cell, (marks, source) in self._cells.items() if name else ():
            with contextlib.suppress(SyntaxError):
                found = CourseCell(cell, "", source)
                if name and name[1] in found.defines | found.imports and not marks.get("solution"):
                    return (
                        f". The cell {cell!r} is not run in grading: move that to the setup cell."
                    )
        return ""

    def _uncompilable(self) -> set[str]:
        """The stems of the files that Python cannot read. pytest reports those of the suite."""
        assignment, broken = self._assignment, set()
        for path in (*sorted(assignment.solutions.glob("*.py")), *assignment.source.glob("*.py")):
            before = len(self.problems)
            with self._noting(self._shown(path)):
                compile(path.read_bytes(), path, "exec")
            broken |= {path.stem} if len(self.problems) > before else set()
        return broken

    def _compare_exercises(
        self, rubrics: dict[str, Rubric], stubs: dict[str, str], is_whole: bool
    ) -> None:
        name = self._assignment.name
        for exercise in (each for each in rubrics if each not in (*stubs, *self._dropped)):
            self.problems.append(
                f"{place_of_test(rubrics[exercise].cases[0].test)}: The notebook has no answer "
                f"cell {exercise!r}. It has: {', '.join(stubs)}."
            )
        for exercise in (exercise for exercise in stubs if is_whole and exercise not in rubrics):
            self.problems.append(
                f"{self._notebook}, cell {exercise!r}: No test in tests/hidden/{name}/ has "
                f"@points({exercise}=...)."
            )

    def _check_variations(self, rubrics: dict[str, Rubric], stubs: dict[str, str]) -> None:
        assignment, lines = self._assignment, {n for each in rubrics.values() for n in each.lines}
        present = [name for name in stubs if (assignment.solutions / f"{name}.py").is_file()]
        with self._noting(self._shown(assignment.solutions)):
            try:
                catalogues = load_catalogues(assignment, present)
            except CourseError as error:
                first, *rest = str(error).split("\n")
                faults = [line.strip() for line in rest if line.startswith(" ")]
                if not faults:
                    raise
                self.problems += [f"{self._place_of_id(fault)}: {fault}" for fault in faults]
                self.problems[-1] += "".join(f"\n{x}" for x in (first.rstrip(":") + ".", rest[-1]))
                return
            for variation in dict.fromkeys(v for c in catalogues.values() for v in c.examples):
                if unknown := set(variation.costs) - lines:
                    fault = (
                        f"{variation.id!r} costs {sorted(unknown)}, but the suite has no such test."
                    )
                    self.problems.append(f"{self._place_of_id(fault)}: {fault}")

    def _place_of_id(self, fault: str) -> str:
        """Of the first line that quotes the variation which the sentence names."""
        assignment, name = self._assignment, re.search(r"'([^']+)'", fault)
        paths = (*sorted(assignment.solutions.glob("*.py")), *sorted(assignment.suite.glob("*.py")))
        for path in paths if name else ():
            for number, line in enumerate(_lines(path), 1):
                if name and f'"{name[1]}"' in line.replace("'", '"'):
                    return f"{self._shown(path)}:{number}"
        return self._shown(assignment.solutions)

    def _plain_catalogues(self, exercises: list[str]) -> dict[str, Catalogue]:
        """Of the solutions that run. One that uses a broken one has to wait."""
        assignment, sources, catalogues = self._assignment, {}, {}
        for name in exercises:
            with self._noting(f"{self._notebook}, cell {name!r}"):
                sources[name] = assignment.solution_text(name)
        with contextlib.suppress(Exception):
            catalogues = load_catalogues(assignment, sources)
        working: dict[str, Catalogue] = {}
        for name, earlier in load_earlier_code(assignment, sources).items():
            catalogue = catalogues.get(name) or Catalogue(Solutions(sources), name, [], {})
            catalogue.earlier = earlier
            with self._noting(earlier.file):
                catalogue.reference(())
                working[name] = catalogue
        return working

    def _run_tests(self, rubric: Rubric, catalogue: Catalogue, stub: str) -> None:
        name, failed = rubric.exercise, set()
        runner = CaseRunner(name, catalogue, ReferenceCode(catalogue.source, catalogue.earlier))
        for case in rubric.cases:
            if case.test not in failed and (error := _failure(runner, case)):
                failed.add(case.test)
                place, cause = located(error, self._assignment, place_of_test(case.test))
                self.problems.append(
                    f"{place}: The reference solution of {name} fails {case.test.__name__}: "
                    f"{cause}{self._advice(cause)}"
                )
        for test, cases in rubric.effect_tests.items():
            if unknown := set(test.stages) - rubric.stages.keys():
                self.problems.append(
                    f"{place_of_test(cases[0].test)}: test_{test.id} names {sorted(unknown)}: "
                    f"{name} has no such stage."
                )
        try:
            body = [node for node in ast.parse(stub).body if not isinstance(node, ast.Raise)]
            blank = ReferenceCode(ast.unparse(ast.Module(body, [])), catalogue.earlier)
        except Exception:
            return
        for line in (line for line in rubric.lines.values() if line.points[name]):
            cases = [case for case in rubric.cases if case.line is line]
            if not any(_failure(runner._replace(code=blank), case) for case in cases):
                self.problems.append(
                    f"{place_of_test(cases[0].test)}: The untouched stub of {name} earns points "
                    f"for: {line.id}. Have the test check what the student writes."
                )

    def _check_self_checks(
        self, rubrics: dict[str, Rubric], catalogues: dict[str, Catalogue]
    ) -> None:
        rules = self._assignment.source / "rules.json"
        if not rules.exists():
            formats = importlib.import_module("selfcheck").RULES_FORMAT
            rules.write_text(json.dumps({"format": formats, "accepted": [], "waived": {}}))
        names = {name: list[str]() for name in catalogues}
        public, _ = install_public_checks(self._assignment, rubrics, catalogues, names)
        self.problems += public.problems
        self.problems += self_check_problems(self._assignment, catalogues, public)


def _failure(runner: CaseRunner, case: CaseRun) -> BaseException | None:
    try:
        return runner.failure(case, [runner.catalogue.free_choices])
    except Exception as error:
        return error


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
