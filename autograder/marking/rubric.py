"""A question's rubric, and the score and the comment that a mark comes to under it."""

from typing import Annotated

from msgspec import Meta, Struct

Points = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Item(Struct, frozen=True):
    id: Annotated[str, Meta(pattern=r"^[0-9a-z]{1,32}\Z")]
    sentence: Annotated[str, Meta(max_length=500, pattern=r"^\S(?:[^\n\r]*\S)?\Z")]
    points: Points

    @property
    def line(self) -> str:
        """As it stands in the comment, for the formgrader and the student."""
        points = f" ({self.points:+g})".replace("-", "−") if self.points else ""
        return f"- {self.sentence}{points}"


class Mark(Struct, frozen=True):
    """What a person gave one answer. It stays the same when an item's points change."""

    items: tuple[str, ...] = ()
    adjustment: Points | None = None
    """Added to the items' points. Without items, it is the score."""
    comment: str = ""
    recheck: bool = False
    """The answer or the question's points have changed since."""


class Rubric:
    def __init__(self, items: list[Item], max_score: float) -> None:
        self.items, self.max_score = {item.id: item for item in items}, max_score

    def score(self, mark: Mark) -> float | None:
        if not mark.items:
            return mark.adjustment
        total = sum(self.items[key].points for key in mark.items) + (mark.adjustment or 0.0)
        return round(min(max(total, 0.0), self.max_score), 6)

    def whole_comment(self, mark: Mark) -> str | None:
        return "\n\n".join(filter(None, ("\n".join(self._lines(mark)), mark.comment))) or None

    def tidy(self, mark: Mark) -> Mark:
        """The one form in which marks are compared. Its comment has no line of its items."""
        lines, items = self._lines(mark), tuple(sorted(set(mark.items)))
        own = (line for line in mark.comment.replace("\r", "").split("\n") if line not in lines)
        adjustment = None if mark.adjustment is None else round(mark.adjustment, 6)
        if items and not adjustment:
            adjustment = None
        return Mark(items, adjustment, "\n".join(own).strip(), mark.recheck)

    def knows(self, mark: Mark) -> bool:
        return all(key in self.items for key in mark.items)

    def _lines(self, mark: Mark) -> list[str]:
        return [item.line for key, item in self.items.items() if key in mark.items]
