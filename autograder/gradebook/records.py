"""Keeps, in one more table of the gradebook, what nbgrader's own tables have no place for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from autograder.errors import require_format
from autograder.gradebook.book import Book

FORMAT = 2
Value = TypeVar("Value")

_RECORDS = sa.Table(
    "autograder_record",
    sa.MetaData(),
    sa.Column("assignment", sa.String(128), primary_key=True),
    sa.Column("kind", sa.String(32), primary_key=True),
    sa.Column("student", sa.String(128), primary_key=True),
    sa.Column("format", sa.Integer, nullable=False),
    sa.Column("value", sa.Text, nullable=False),
)


@dataclass(frozen=True)
class RecordKind[Value]:
    """Values of one kind, by student or by some other name."""

    kind: str
    value_type: type[Value]
    course_wide: bool = False

    def read(self, book: Book, only: Collection[str] | None = None) -> dict[str, Value]:
        if not book.has_table(_RECORDS.name):
            return {}
        values, query = {}, sa.select(_RECORDS).filter_by(**self._place(book))
        for row in book.rows(query if only is None else query.where(_RECORDS.c.student.in_(only))):
            require_format(row.format, FORMAT, f"A record ({self.kind}) in the gradebook")
            values[row.student] = msgspec.json.decode(row.value, type=self.value_type)
        return values

    def write(
        self, book: Book, connection: sa.Connection, values: Mapping[str, Value | None]
    ) -> None:
        """None removes a student's value. Students who are not named keep theirs."""
        if not values:
            return
        _RECORDS.create(connection, checkfirst=True)
        place = self._place(book)
        remove = _RECORDS.delete().filter_by(**place, student=sa.bindparam("key"))
        connection.execute(remove, [{"key": student} for student in values])
        rows = [
            {"student": student, "value": msgspec.json.encode(value).decode()}
            for student, value in values.items()
            if value is not None
        ]
        if rows:
            connection.execute(_RECORDS.insert().values(**place, format=FORMAT), rows)

    def _place(self, book: Book) -> dict[str, str]:
        return {"assignment": "" if self.course_wide else book.assignment, "kind": self.kind}
