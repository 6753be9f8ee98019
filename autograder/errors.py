class CourseError(Exception):
    """A problem that the instructor can fix. The message names the cause; no traceback is shown."""


class ClusterError(CourseError):
    """The cluster cannot be used. It says nothing about any submission."""


def require_format(found: object, known: int, what: str) -> None:
    """Refuse stored data that a later release wrote, rather than misread it."""
    if type(found) is not int or found < 1:
        raise CourseError(f"{what} has the format {found!r}. Write it as {known}, without quotes.")
    if found > known:
        raise CourseError(
            f"{what} has format {found}, but this release reads format {known}. "
            "Upgrade perceptron-autograder."
        )
