"""The places where the instructor and the kit changed the same thing, and whose change stands."""

from dataclasses import dataclass, field
from typing import Literal

Side = Literal["own", "new"]


@dataclass
class Conflict:
    path: str
    place: str
    """Such as "line 12". Empty for the whole file."""
    own: str
    new: str


@dataclass
class FileMerge:
    """The merge of one file. It goes on after a conflict, so that all are reported at once."""

    path: str
    choice: Side | None = None
    """The instructor's answer to this file's conflicts."""
    conflicts: list[Conflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def settle[T](self, place: str, own: T, new: T, shown: tuple[str, str] | None = None) -> T:
        conflict = Conflict(self.path, place, *(shown or (_as_text(own), _as_text(new))))
        if conflict not in self.conflicts:  # A file that suites share is merged for each.
            self.conflicts.append(conflict)
        return new if self.choice == "new" else own

    def pick[T](self, place: str, old: T, own: T, new: T) -> T:
        """The three-way merge of a value that has no parts."""
        if new in (old, own):
            return own
        return new if own == old else self.settle(place, own, new)


def _as_text(value: object) -> str:
    return "" if value is None else str(value)
