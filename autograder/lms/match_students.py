"""Decides which of the gradebook's students a row of a roster, or a download's file, belongs to."""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from autograder.course.arrival import read_receipt
from autograder.course.submissions import is_student_id
from autograder.course.teams.membership import MEMBERSHIPS
from autograder.errors import CourseError
from autograder.gradebook.book import Book
from autograder.gradebook.records import RecordKind
from autograder.gradebook.students import LOGINS
from autograder.layout import Assignment
from autograder.lms.names import is_same_name
from autograder.lms.sheet import squeezed


class Listing(msgspec.Struct):
    """What the latest Moodle worksheet says of a student."""

    name: str
    alias: str
    """What blind marking calls everyone, in the site's language."""
    group: str
    draft: bool
    changed: datetime | None


# Moodle's participant ids and Canvas's anonymous ids hold for one assignment only.
_ID_RECORDS = {
    "moodle": RecordKind("moodle-participant", str),
    "anonymous": RecordKind("canvas-anonymous", str),
    "team": RecordKind("lms-team", str),
    "login": LOGINS,
}
_LISTINGS = RecordKind("moodle-listing", Listing)
_NAMED_IDS = ("moodle", "canvas")
_LMS_IDS = (*_NAMED_IDS, "anonymous", "team")
_ALIAS = "participant"


@dataclass
class Person:
    first_name: str
    last_name: str
    ids: dict[str, str] = field(default_factory=dict)
    """By kind, the surest first: moodle, canvas, anonymous, login, email. Or only team."""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        return f"{self.name} ({next(iter(self.ids.values()))})".strip()

    @property
    def number(self) -> str:
        """The number beside the name in a download."""
        team = self.ids.get("team", "").rpartition("_")[2]
        return next((self.ids[kind] for kind in _NAMED_IDS if kind in self.ids), team)

    def as_team(self) -> Person:
        """The same name and number, with no claim to be any student of the LMS."""
        key = f"{squeezed(self.name)}_{self.number}"
        return Person(self.first_name, self.last_name, {"team": key})

    def spellings(self) -> set[str]:
        """Canvas's file names run the last name and the first together."""
        orders = (self.name, self.last_name + self.first_name)
        return {squeezed(unicodedata.normalize("NFC", name)) for name in orders} - {"", _ALIAS}

    def differs_in(self, other: Person, kinds: tuple[str, ...]) -> bool:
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


def _kept_apart(sender: Person, owner: Person) -> list[str]:
    if not owner.spellings() or is_same_name(owner.name, sender.name):
        return []
    return [
        f"{sender.name!r} is taken for a team, because the id {sender.number} belongs to "
        f"{owner.name}. If it is one student with a new name, download both files again and "
        "collect them together."
    ]


def _perhaps_a_team(student: str, sender: Person) -> str:
    return (
        f"{student}: Canvas names this work {sender.name!r}. If it is a team's, list the members "
        "with `autograder teams`, or the others get no grade."
    )


class Directory:
    """The course's students. Nothing is stored until `save`."""

    def __init__(self, assignment: Assignment, book: Book) -> None:
        self._assignment, self._book, self._rows = assignment, book, book.students()
        self._stored_listings = _LISTINGS.read(book)
        self.listings = dict(self._stored_listings)
        self._stored_ids = {kind: records.read(book) for kind, records in _ID_RECORDS.items()}
        self.people = {student: Person("", "") for student in assignment.students_with_work()}
        for student, row in self._rows.items():
            ids = {kind: values.get(student) for kind, values in self._stored_ids.items()}
            ids |= {"canvas": row.lms_user_id, "email": row.email}
            known = {kind: value for kind, value in ids.items() if value}
            self.people[student] = Person(row.first_name or "", row.last_name or "", known)
        self._in_teams = MEMBERSHIPS.read(book).keys()
        self.problems: list[str] = []
        self.added: list[str] = []
        self._by_id: dict[tuple[str, str], str] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for student in self.people:
            self._index(student)

    def identify(self, person: Person) -> str | None:
        """By ids alone."""
        return next((s for s in self._holders(person) if not self._is_other(s, person)), None)

    def is_participant(self, student: str) -> bool:
        """Whether their Moodle id is surely a person's. One from a download may be a team's."""
        if student in self.listings or not self.people[student].spellings():
            return True
        receipt = read_receipt(self._assignment.submitted(student))
        if receipt.system == "moodle":
            return receipt.listed is not None  # Only a worksheet gives a time.
        return "email" in self.people[student].ids

    def withdraw_ids(self, rows: list[tuple[Person, Listing | None]]) -> list[str]:
        """Takes away the ids that a roster shows to be a team's, or another person's.

        Returns the students who lost theirs. Their work stays with them.
        """
        groups = {squeezed(listing.group) for _, listing in rows if listing} - {""}
        names = {name for person, _ in rows for name in person.spellings()}
        listed = {item: row for row in rows for item in row[0].ids.items() if item[0] in _NAMED_IDS}
        withdrawn = []
        for student, known in self.people.items():
            for kind in known.ids.keys() & set(_NAMED_IDS):
                person, listing = listed.get((kind, known.ids[kind]), (None, None))
                is_group = kind == "moodle" and squeezed(known.name) in groups
                if person and person.spellings():
                    disputed = not self._can_be(student, person, listing.alias if listing else "")
                    if disputed and kind == "canvas" and not known.spellings() & names:
                        self._ask_for_team(student, known)
                        continue
                else:
                    disputed = is_group and student not in self.listings
                if disputed:
                    sender = Person(known.first_name, known.last_name, dict(known.ids))
                    self._withdraw(student, kind)
                    self.problems += [] if is_group or not person else _kept_apart(sender, person)
                    withdrawn.append(student)
        return withdrawn

    def vet(self, senders: list[Person]) -> list[Person]:
        """A download's senders, with a team in place of each whose number is not their own id.

        Moodle puts a team's name and its group id where a student's name and id would be. Canvas
        puts a team's name beside the id of one member.
        """
        groups = {squeezed(listing.group) for listing in self.listings.values()} - {""}
        only_teams = any("team" in sender.ids for sender in senders)
        vetted = []
        for sender in senders:
            holder, team = next(iter(self._holders(sender)), None), sender.as_team()
            known = self.people[holder] if holder else Person("", "")
            contradicted = holder is not None and not self._can_be(holder, sender)
            if holder and "canvas" in sender.ids and contradicted and not self._namesakes(sender):
                self._ask_for_team(holder, sender)
                contradicted = False
            is_team = only_teams or bool(self._holders(team))
            is_team |= "moodle" in sender.ids and squeezed(sender.name) in groups
            vouched = holder in self.listings and known.spellings() and not contradicted
            if contradicted or (is_team and not vouched):
                self.problems += [] if is_team else _kept_apart(sender, known)
                sender = team
            vetted.append(sender)
        return vetted

    def unlisted(self) -> list[str]:
        """Those with a Moodle id that the worksheets collected do not have."""
        numbered = (student for student, person in self.people.items() if "moodle" in person.ids)
        return [s for s in numbered if not self.is_participant(s)] if self.listings else []

    def note_listing(self, student: str, listing: Listing) -> None:
        """An older worksheet does not undo a newer one. Two groups' times tell nothing of that."""
        old = self.listings.get(student)
        is_older = old and old.changed and listing.changed and listing.changed < old.changed
        if not (old and is_older and old.group == listing.group):
            self.listings[student] = listing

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
            # A Canvas id is unique, so its old holder gives it up first.
            changed.sort(key=lambda values: values["lms_user_id"] is not None)
            book.update(connection, "student", changed)
            if new:
                connection.execute(table.insert(), new)
            stored, listings = self._stored_listings, self.listings
            moved = (s for s in stored | listings if stored.get(s) != listings.get(s))
            _LISTINGS.write(book, connection, {student: listings.get(student) for student in moved})
            for kind, records in _ID_RECORDS.items():
                ids = {student: person.ids.get(kind) for student, person in self.people.items()}
                old = self._stored_ids[kind]
                records.write(book, connection, {s: ids[s] for s in ids if ids[s] != old.get(s)})

    def _can_be(self, student: str, person: Person, alias: str = "") -> bool:
        """Whether the names allow it. A shared login or email address outweighs a new name."""
        known, listing = self.people[student], self.listings.get(student)
        for kind in {"login", "email"} & known.ids.keys() & person.ids.keys():
            if not known.differs_in(person, (kind,)):
                return True
        blind = {"", _ALIAS, squeezed(alias or (listing.alias if listing else ""))}
        if squeezed(known.name) in blind or squeezed(person.name) in blind:
            return True
        names = (known.name, listing.name if listing else "")
        return any(is_same_name(name, person.name) for name in names)

    def _ask_for_team(self, student: str, sender: Person) -> None:
        if student not in self._in_teams:
            self.problems.append(_perhaps_a_team(student, sender))

    def _withdraw(self, student: str, kind: str) -> None:
        known = self.people[student]
        team = known.as_team()
        self._by_id.pop(_key(kind, known.ids.pop(kind)), None)
        self.listings.pop(student, None)
        known.ids = known.ids or team.ids
        self._index(student)

    def _is_other(self, student: str, person: Person) -> bool:
        """Two ids from one system are two people. A class list's id need not be an LMS's login."""
        known = self.people[student]
        if known.ids and ("team" in known.ids) != ("team" in person.ids):
            return True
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
        number = person.number or person.ids.get("anonymous")
        made_up = "-".join(filter(None, (*words, number))) or "student"
        choices = (person.ids.get("login"), None if number else person.ids.get("email"), made_up)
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
        if person.name and (from_roster or not known.spellings()) and person.name != known.name:
            known.first_name, known.last_name = person.first_name, person.last_name
        for kind, value in person.ids.items():
            holder = self._by_id.get(_key(kind, value), student)
            if holder == student:
                known.ids[kind] = value
            else:
                self.problems.append(f"{value} belongs to {holder}, so {student} does not get it.")
        self._index(student)
