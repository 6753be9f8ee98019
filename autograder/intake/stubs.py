"""Recognises the handout's stubs, whatever became of their comments, docstrings and layout."""

import ast
import re
from collections.abc import Collection, Iterable

from autograder.intake.syntax import masked, parsed
from autograder.sandbox.inside.syntax import DEFINITIONS, outline


class Stubs:
    def __init__(self, sources: Iterable[str]) -> None:
        self._cells: set[str] = set()
        self._definitions: dict[str, str] = {}
        self._words: list[list[str]] = []
        for tree in map(ast.parse, sources):
            self._cells.add(outline(tree))
            for node in tree.body:
                if isinstance(node, DEFINITIONS):
                    self._definitions[node.name] = outline(node)
                    words = set(re.findall(r"[A-Za-z_]\w+", masked(ast.unparse(node))))
                    self._words.append(sorted(words, key=len, reverse=True))

    def may_be_in(self, source: str) -> bool:
        """Spares finished answers the parsing."""
        return any(all(map(source.__contains__, words)) for words in self._words)

    def is_untouched(self, source: str) -> bool:
        tree = parsed(source) if self.may_be_in(source) else None
        return tree is not None and outline(tree) in self._cells

    def are_stubs(self, source: str, names: Collection[str]) -> list[bool]:
        """For each definition of one of these names, whether it is still the stub. Code that
        cannot be read counts as one definition that is not."""
        if not (tree := parsed(source)):
            return [False]
        found = (node for node in tree.body if isinstance(node, DEFINITIONS) and node.name in names)
        return [outline(node) == self._definitions.get(node.name) for node in found]

    def defined_in(self, source: str) -> set[str]:
        return {name for name in self._definitions if _binding(name, source)}

    def without_overriding(self, source: str, defined: set[str]) -> str:
        """Blanks each stub that follows work of its name, here or among the `defined` above."""
        if not self.may_be_in(source):
            return source
        code, lines = masked(source), source.split("\n")
        for name, shape in self._definitions.items():
            first = _binding(name, code)
            definition = rf"^(?:@.*\n){{0,9}}(?:class|def) +{name}\b.*(?:\n(?:[ \t)].*|$))*+"
            line = position = 0
            for found in re.finditer(definition, code, re.M):
                line, position = line + code.count("\n", position, found.start()), found.start()
                follows_work = name in defined or (first and first.start() < found.start())
                tree = parsed(source[found.start() : found.end()]) if follows_work else None
                if tree and tree.body and outline(tree.body[0]) == shape:
                    length = tree.body[0].end_lineno or 0
                    lines[line : line + length] = [""] * length
        return "\n".join(lines)


def _binding(name: str, source: str) -> re.Match[str] | None:
    starts = r"[ \t]*(?:class|def) +|from +(?!sklearn)\S+ +import\b.*\b"
    return re.search(rf"^(?:(?:{starts}){name}\b|{name} *=)", source, re.M)
