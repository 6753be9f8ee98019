"""A class's answers to a question, in an order that puts similar ones together."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

lazy import numpy as np
lazy from sklearn.feature_extraction.text import TfidfVectorizer

from autograder.course.autograded import nbgrader_fields, read_cells
from autograder.layout import Assignment
from autograder.marking.notebooks import Answer
from autograder.marking.questions import Question

_COMPARED_CHARACTERS = 3000


class Summary(NamedTuple):
    digest: str
    likeness: str | None
    words: str


class ClassAnswers:
    """Reads a notebook again only if it has changed, and keeps no picture in memory."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._known: dict[Path, tuple[object, dict[str, Summary]]] = {}

    def read(self, question: Question, student: str) -> Answer:
        return Answer.find(read_cells(self._path(question, student)), question.cell.name)

    def summary(self, question: Question, student: str) -> Summary:
        path = self._path(question, student)
        version = _version(path)
        if path not in self._known or self._known[path][0] != version:
            self._known[path] = version, _summaries(path)
        return self._known[path][1].get(question.cell.name) or _summary(Answer.find([], ""))

    def in_order(self, question: Question, students: list[str]) -> list[list[str]]:
        """Groups of students with equal answers."""
        groups, words = defaultdict(list), {}
        for student in students:
            summary = self.summary(question, student)
            key = summary.likeness or ("alone", student)
            groups[key].append(student)
            words[key] = summary.words
        keys = sorted(groups, key=lambda key: -len(groups[key]))
        return [groups[keys[at]] for at in by_similarity(tuple(words[key] for key in keys))]

    def _path(self, question: Question, student: str) -> Path:
        return question.notebook_in(self._assignment.autograded(student))


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _summaries(path: Path) -> dict[str, Summary]:
    cells = read_cells(path)
    kinds = map(nbgrader_fields, cells)
    marked = (k for k in kinds if k.get("task") or (k.get("grade") and k.get("solution")))
    names = [str(kind.get("grade_id")) for kind in marked]
    return {name: _summary(Answer.find(cells, name)) for name in names}


def _summary(answer: Answer) -> Summary:
    return Summary(answer.digest, answer.likeness, answer.words[:_COMPARED_CHARACTERS])


@lru_cache(maxsize=16)  # Every marker asks for the same order.
def by_similarity(texts: tuple[str, ...]) -> list[int]:
    """From the first text on, each is followed by the most similar one that is left."""
    if len(texts) < 3 or not any(map(str.strip, texts)):
        return list(range(len(texts)))

    # Signs count as words, and so does each character of a script that has no spaces.
    vectoriser = TfidfVectorizer(
        token_pattern=r"[^\W\u2e80-\u9fff]+|\S", ngram_range=(1, 2), sublinear_tf=True
    )
    vectors = vectoriser.fit_transform(texts)
    by_word, order, taken = vectors.T.tocsr(), [0], np.zeros(len(texts), dtype=bool)
    while len(order) < len(texts):
        taken[order[-1]] = True
        similarity = (vectors[order[-1]] @ by_word).toarray()[0]
        order.append(int(np.where(taken, -1, similarity).argmax()))
    return order
