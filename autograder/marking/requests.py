"""What the page asks of the server. Each has its `call`, and is answered by `Marking.answer`."""

from typing import Annotated

from msgspec import Meta, Struct

from autograder.marking.decisions import Action
from autograder.marking.marks import Change, Marker
from autograder.marking.rubric import Item

Comment = Annotated[str, Meta(max_length=20_000)]


class _Request(Struct, tag_field="call", tag=True, forbid_unknown_fields=True):
    pass


class Overview(_Request):
    pass


class Names(_Request):
    pass


class Order(_Request):
    question: str


class Standings(_Request):
    question: str


class Answers(_Request):
    question: str
    answers: Annotated[list[str], Meta(max_length=100)]


class Save(_Request):
    question: str
    marker: Marker
    changes: list[Change]


class ChangeItem(_Request):
    question: str
    seen: Item | None
    item: Item | None


class Preview(_Request):
    comment: Comment


class Decisions(_Request):
    pass


class Evidence(_Request):
    decision: str


class Decide(_Request):
    decision: str
    action: Action
    marks: dict[str, float] = {}
    comment: Comment = ""


Request = (
    Overview
    | Names
    | Order
    | Standings
    | Answers
    | Save
    | ChangeItem
    | Preview
    | Decisions
    | Evidence
    | Decide
)
