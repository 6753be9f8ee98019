"""Puts the public tests among a worker's self-checks, and tries them all on the reference."""

import importlib
import inspect
import sys
from collections.abc import Mapping

from autograder.diagnosis.catalogue import Catalogue
from autograder.files import Files, write_tree
from autograder.generated import is_generated
from autograder.grading.public.self_checks import SelfChecks
from autograder.harness.code_under_test import ReferenceCode
from autograder.harness.places import place_of_test
from autograder.harness.rubric import Rubric
from autograder.layout import Assignment


def install_public_checks(
    assignment: Assignment,
    rubrics: Mapping[str, Rubric],
    catalogues: Mapping[str, Catalogue],
    names: Mapping[str, list[str]],
) -> tuple[SelfChecks, Files]:
    for path in assignment.source.glob("public_*.py"):
        sys.modules.pop(path.stem, None)
        if is_generated(path.read_bytes()):
            path.unlink()
    importlib.invalidate_caches()
    public = SelfChecks(rubrics, catalogues)
    files = public.files(names, importlib.import_module("selfcheck").exercises())
    write_tree(assignment.source, files)
    importlib.invalidate_caches()
    return public, files


def self_check_problems(
    assignment: Assignment, catalogues: Mapping[str, Catalogue], public: SelfChecks
) -> list[str]:
    runner, problems = importlib.import_module("selfcheck"), []
    checks = {check.name: check for check in runner._all_checks()}
    for name, catalogue in catalogues.items():
        namespace = ReferenceCode(catalogue.source, catalogue.earlier).namespace
        has_checks = name in runner.exercises()
        for failing in runner.failing(name, namespace) if has_checks else ():
            function, cause = checks[failing].function, ""
            try:
                function(runner.Work(name, namespace, runner.read_rules()["accepted"]))
            except Exception as error:
                cause = f" {type(error).__name__}: {error}".removeprefix(" Failed:")
            place = public.places.get(failing) or place_of_test(inspect.unwrap(function))
            problems.append(
                f"{place}: The reference of {name} fails the self-check {failing}.{cause}"
            )
    return problems
