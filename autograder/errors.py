class CourseError(Exception):
    """A problem that the instructor can fix. The message names the cause; no traceback is shown."""


class Problems(CourseError):
    """All that is wrong with an assignment, each as `file:line: cause`."""

    def __init__(self, assignment: str, problems: list[str]) -> None:
        super().__init__(assignment, list(dict.fromkeys(problems)))
        self.assignment, self.problems = self.args

    def __str__(self) -> str:
        listed = "".join("\n  " + each.replace("\n", "\n      ") for each in self.problems)
        return f"{self.assignment} has {len(self.problems)} problem(s):{listed}"


class NoCourse(CourseError):
    """The working directory is in no course."""


class NoWorkers(CourseError):
    """There is nowhere to grade. It says nothing about any submission."""


class ClusterError(NoWorkers):
    """The cluster cannot be used."""


class ContainerError(NoWorkers):
    """Docker or Podman, or the image, cannot be used."""


def require_format(found: object, known: int, what: str) -> None:
    """Refuse stored data that a later release wrote, rather than misread it."""
    if type(found) is not int or found < 1:
        raise CourseError(f"{what} has the format {found!r}. Write it as {known}, without quotes.")
    if found > known:
        raise CourseError(
            f"{what} has format {found}, but this release reads format {known}. "
            "Upgrade perceptron-autograder."
        )
