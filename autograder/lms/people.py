"""Decides which of the gradebook's students a row of a roster, or a download's file, belongs to."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from autograder.course.gradebook import Book
from autograder.course.shelf import Shelf
from autograder.course.students import LOGINS
from autograder.course.submissions import is_student_id
from autograder.errors import CourseError
from autograder.layout import Assignment
from autograder.lms.sheet import squeezed

# Moodle's participant ids and Canvas's anonymous ids hold for one assignment only.
PARTICIPANTS = Shelf("moodle-participant", str)
_SHELVES = {"moodle": PARTICIPANTS, "anonymous": Shelf("canvas-anonymous", str), "login": LOGINS}
_LMS_IDS = ("moodle", "canvas", "anonymous")


@dataclass
class Person:
    first_name: str
    last_name: str
    ids: dict[str, str] = field(default_factory=dict)
    """By kind, the surest first: moodle, canvas, anonymous, login, email."""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        return f"{self.name} ({next(iter(self.ids.values()))})".strip()

    def spellings(self) -> set[str]:
        """Canvas's file names run the last name and the first together."""
        orders = (self.name, self.last_name + self.first_name)
        return {squeezed(unicodedata.normalize("NFC", name)) for name in orders} - {""}

    def differs_in(self, other: "Person", kinds: tuple[str, ...]) -> bool:
        shared = (kind for kind in kinds if kind in self.ids and kind in other.ids)
        return any(_key(kind, self.ids[kind]) != _key(kind, other.ids[kind]) for kind in shared)


def split_name(name: str) -> tuple[str, str]:
    """The first name and the last, from "Last, First" or "First Last"."""
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.strip().rpartition(" ")
    return first.strip(), last.strip()


def _key(kind: str, value: str) -> tuple[str, str]:
    return kind, value if kind == "anonymous" else value.casefold()


class Directory:
    """The course's students. Nothing is stored until `save`."""

    def __init__(self, assignment: Assignment, book: Book) -> None:
        self._book, self._rows = book, book.students()
        self._shelved = {kind: shelf.read(book) for kind, shelf in _SHELVES.items()}
        self.people = {student: Person("", "") for student in assignment.students_with_work()}
        for student, row in self._rows.items():
            ids = {kind: values.get(student) for kind, values in self._shelved.items()}
            ids |= {"canvas": row.lms_user_id, "email": row.email}
            known = {kind: value for kind, value in ids.items() if value}
            self.people[student] = Person(row.first_name or "", row.last_name or "", known)
        self.problems: list[str] = []
        self.added: list[str] = []
        self._by_id: dict[tuple[str, str], str] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for student in self.people:
            self._index(student)

    def identify(self, person: Person) -> str | None:
        """By ids alone."""
        return next((s for s in self._holders(person) if not self._is_other(s, person)), None)

    def require_same_assignment(self, people: list[Person], source: str) -> None:
        """Refuses a Moodle file in which the known students all have other participant ids."""
        if any(("moodle", person.ids.get("moodle", "")) in self._by_id for person in people):
            return
        renumbered = sum(
            any(
                self.people[student].differs_in(person, ("moodle",))
                for student in {*self._holders(person), *self._namesakes(person)}
            )
            for person in people
        )
        if renumbered >= max(2, len(people) / 2):
            raise CourseError(
                f"{source} belongs to another Moodle assignment: its students have other "
                f"participant ids in {self._book.assignment}."
            )

    def enrol(self, people: list[Person], from_roster: bool) -> list[str]:
        """Each person's student id. Whoever is not known is added."""
        known = []
        for person in people:
            known.append(student := self.identify(person))
            if student:
                self._learn(student, person, from_roster)
        strangers = {p.label: p for p, student in zip(people, known, strict=True) if not student}
        shared = Counter(name for person in strangers.values() for name in person.spellings())
        taken, placed = set(known), {}
        for label, person in strangers.items():
            namesakes = [
                student
                for student in sorted(self._namesakes(person))
                if student not in taken
                and not self._is_other(student, person)
                and not self.people[student].differs_in(person, ("email",))
            ]
            if len(namesakes) == 1 and all(shared[name] == 1 for name in person.spellings()):
                placed[label] = namesakes[0]
            else:
                placed[label] = self._add(person)
                if namesakes:
                    self.problems.append(
                        f"{label} may be {' or '.join(namesakes[:5])}, but a name does not tell. "
                        f"They are kept apart, as {placed[label]}."
                    )
            taken.add(placed[label])
            self._learn(placed[label], person, from_roster)
        return [s or placed[person.label] for s, person in zip(known, people, strict=True)]

    def save(self) -> None:
        book, table, new, changed = self._book, self._book.table("student"), [], []
        for student, person in self.people.items():
            values = {
                "first_name": person.first_name or None,
                "last_name": person.last_name or None,
                "email": person.ids.get("email"),
                "lms_user_id": person.ids.get("canvas"),
            }
            if student not in self._rows:
                new.append(values | {"id": student})
            elif any(getattr(self._rows[student], name) != values[name] for name in values):
                changed.append(values | {"key": student})
        with book.engine.begin() as connection:
            if new:
                connection.execute(table.insert(), new)
            book.update(connection, "student", changed)
            for kind, shelf in _SHELVES.items():
                ids = {student: person.ids.get(kind) for student, person in self.people.items()}
                old = self._shelved[kind]
                shelf.write(book, connection, {s: ids[s] for s in ids if ids[s] != old.get(s)})

    def _is_other(self, student: str, person: Person) -> bool:
        """Two ids from one system are two people. A class list's id need not be an LMS's login."""
        known = self.people[student]
        if any(kind in each.ids for each in (known, person) for kind in _LMS_IDS):
            return known.differs_in(person, _LMS_IDS)
        own = {known.ids.get("login", student).casefold(), student.casefold()}
        login = person.ids.get("login")
        return bool(login and login.casefold() not in own and student != known.ids.get("email"))

    def _holders(self, person: Person) -> list[str]:
        keys = (_key(kind, value) for kind, value in person.ids.items())
        return [self._by_id[key] for key in keys if key in self._by_id]

    def _namesakes(self, person: Person) -> set[str]:
        return {student for name in person.spellings() for student in self._by_name[name]}

    def _index(self, student: str) -> None:
        person = self.people[student]
        for kind, value in (*person.ids.items(), ("login", student)):
            self._by_id.setdefault(_key(kind, value), student)
        for name in person.spellings():
            self._by_name[name].add(student)

    def _add(self, person: Person) -> str:
        words = [squeezed(word)[:20] for word in person.name.split()[:2]]
        numbers = [person.ids[kind] for kind in _LMS_IDS if kind in person.ids]
        made_up = "-".join(filter(None, (*words, *numbers[:1]))) or "student"
        choices = (person.ids.get("login"), None if numbers else person.ids.get("email"), made_up)
        student = wanted = next(filter(is_student_id, (*filter(None, choices), "student")))
        copies = 1
        while _key("login", student) in self._by_id:
            copies += 1
            student = f"{wanted}-{copies}"
        self.people[student] = Person("", "")
        self.added.append(student)
        return student

    def _learn(self, student: str, person: Person, from_roster: bool) -> None:
        known = self.people[student]
        if person.name and (from_roster or not known.name) and person.name != known.name:
            known.first_name, known.last_name = person.first_name, person.last_name
        for kind, value in person.ids.items():
            holder = self._by_id.get(_key(kind, value), student)
            if holder == student:
                known.ids[kind] = value
            else:
                self.problems.append(f"{value} belongs to {holder}, so {student} does not get it.")
        self._index(student)
