"""Which confinement is in use, whether it holds, and whether the libraries can be read inside."""

import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata

import msgspec

from autograder import settings
from autograder.container.run import Containers, new_name
from autograder.doctor.finding import Finding
from autograder.doctor.report import Report
from autograder.errors import CourseError
from autograder.layout import Course
from autograder.requirements import imported_modules
from autograder.workers.start import Options

_TRIAL = "autograder.doctor.trial"
_ALWAYS_TRIED = ("json", "numpy", "scipy", "sklearn", "pandas", "matplotlib")
_REINSTALL = (
    "Install Python, the kit and the libraries as plain copies, not as links or editable folders, "
    "on a Linux file system. On WSL 2, that is in your Linux home, and not under /mnt/c."
)
_ADD_TO_IMAGE = (
    f"The container has what the course imports, and the `libraries` under [container] in "
    f"{settings.FILE_NAME}. A system library that one of them needs belongs in the `base` image."
)


def check_machine(course: Course | None, more_modules: list[str]) -> Iterator[Finding]:
    options, containers = Options(), None
    try:
        options.require_confinement()
        if options.needs_container:
            containers = Containers.prepare(course, settings.Limits().memory_mb)
        modules = list(dict.fromkeys([*_ALWAYS_TRIED, *_course_modules(course), *more_modules]))
        report = _run_trial(containers, modules)
    except CourseError as obstacle:
        yield Finding("Confinement", str(obstacle), is_fault=True)
        return
    yield Finding("Confinement", _scheme(report, containers))
    for attempt, was_refused in report.refused.items():
        if was_refused:
            yield Finding("Attempt", f"Student code could not {attempt}.")
        else:
            advice = "Grade nothing here. Use another machine, or a cluster."
            yield Finding("Attempt", f"Student code could {attempt}. {advice}", is_fault=True)
    remedy = _ADD_TO_IMAGE if containers else _REINSTALL
    if report.failure:
        yield Finding("Sandbox", f"{report.failure}\n{remedy}", is_fault=True)
    elif report.unusable:
        errors = (f"Student code cannot use {m}. {error}" for m, error in report.unusable.items())
        yield Finding("Libraries", "\n".join([*errors, remedy]), is_fault=True)
    else:
        yield Finding("Libraries", f"Student code can use {', '.join(modules)}.")


def _course_modules(course: Course | None) -> list[str]:
    """The installed ones that the solutions and handouts import, and those named for students."""
    if not course:
        return []
    files = course.grading_files().items()
    imported = imported_modules({n: data for n, data in files if not n.startswith("tests/")})
    listed = {metadata.distribution(name).name for name in course.settings.container.libraries}
    return sorted(
        module
        for module, providers in metadata.packages_distributions().items()
        if module in imported or (listed & set(providers) and module[0].isalpha())
        if "perceptron-autograder" not in providers
    )


def _run_trial(containers: Containers | None, modules: list[str]) -> Report:
    command = [sys.executable, "-P", "-m", _TRIAL, *modules]
    if containers:
        command = containers.command(new_name(), {}, _TRIAL, *modules)
    # Its input stays open meanwhile, or a container would end.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as trial:
        assert trial.stdout
        output = trial.stdout.readline()
    if not output:
        raise CourseError(
            f"The trial of the sandbox ended with status {trial.returncode}. "
            "Remove the cause that is given above."
        )
    return msgspec.json.decode(output, type=Report)


def _scheme(report: Report, containers: Containers | None) -> str:
    scheme = f"Landlock (level {report.landlock_abi}) and seccomp"
    if not report.landlock_abi:
        scheme = f"The unprivileged user {report.fallback_uid} and seccomp"
    if not containers:
        return f"{scheme}, on this system."
    return f"{scheme}, in {containers.engine.name.title()} containers of {containers.image}."
