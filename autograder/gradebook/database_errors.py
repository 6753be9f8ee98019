"""Says what went wrong with the gradebook's database, without the SQL."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.errors import CourseError


@contextmanager
def plain_database_errors() -> Iterator[None]:
    """nbgrader raises some of them again as errors of its own, so their causes count too."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        from sqlalchemy.exc import SQLAlchemyError  # Too slow an import for `--help`.

        causes = [cause for cause in _chain(error) if isinstance(cause, SQLAlchemyError)]
        if not causes:
            raise
        reason = str(getattr(causes[-1], "orig", None) or causes[-1]).partition("\n")[0]
        raise CourseError(
            f"The gradebook cannot be used: {reason}. Nothing recorded earlier is lost."
        ) from error


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__
