"""Cuts out of a suite's files just the statements that some tests need."""

import ast
from pathlib import Path

from autograder.grading.public.recording import NotPublic
from autograder.layout import PACKAGE
from autograder.sandbox.inside.dependencies import effects

SUPPORT = "public_support"
_SUPPORT_FILES = (
    "harness/assertions.py",
    "sandbox/values/figures.py",
    "sandbox/values/sequences.py",
    "grading/public/support.py",
)
_REPLACED = ("pytest", "hypothesis", "autograder.suite")


def module_name(path: Path) -> str:
    return f"public_from_{path.stem}"


def support_source() -> str:
    """The files as one module."""
    parts = []
    for text in ((PACKAGE / file).read_text(encoding="utf-8") for file in _SUPPORT_FILES):
        lines = text.split("\n")[ast.parse(text).body[0].end_lineno :]
        parts += [line for line in lines if not line.startswith("from autograder")]
    return "\n".join(parts)


class Excerpts:
    def __init__(self) -> None:
        self._kept: dict[Path, set[int]] = {}
        self._names: dict[Path, set[str]] = {}
        self._files: dict[Path, tuple[list[str], list[ast.stmt]]] = {}

    def add(self, path: Path, names: set[str]) -> None:
        """Raises `NotPublic` if the names need something that students will not have."""
        if path not in self._files:
            text = path.read_text(encoding="utf-8-sig")
            self._files[path] = text.split("\n"), ast.parse(text).body
        body = self._files[path][1]
        for node in body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                node.decorator_list = []  # They hold the hidden cases.
        kept, wanted, found = set[int](), set(names), [effects(node) for node in body]
        while more := {n for n, each in enumerate(found) if each.writes & wanted} - kept:
            kept |= more
            wanted.update(*(found[n].reads for n in more))
        nodes = [body[number] for number in kept]
        for part in (each for node in nodes for each in ast.walk(node)):
            if isinstance(part, ast.Import | ast.ImportFrom):
                self._follow(path, part, wanted, nodes)
        self._kept.setdefault(path, set()).update(kept)
        self._names.setdefault(path, set()).update(wanted)

    def _follow(
        self, path: Path, node: ast.Import | ast.ImportFrom, wanted: set[str], users: list[ast.stmt]
    ) -> None:
        level, source = getattr(node, "level", 0), getattr(node, "module", None)
        for alias in node.names:
            module = source or alias.name
            is_foreign = module.partition(".")[0] in ("pytest", "hypothesis", "autograder")
            if node not in users and (level or is_foreign):
                raise NotPublic(f"imports {module} in a function. Move that to the top of the file")
            if _bound(alias) not in wanted:
                continue
            names = {alias.name} if source else _attributes(_bound(alias), users)
            sibling = path.with_name(f"{module}.py")
            if level == 1 and sibling.is_file():
                self.add(sibling, names)
            elif level or (is_foreign and module not in _REPLACED):
                raise NotPublic(f"needs {module}, which self-checks do not have")
            elif is_foreign and (lacking := names - _support_names()):
                raise NotPublic(f"uses {module}.{min(lacking)}, which self-checks do not have")

    def sources(self) -> dict[Path, str]:
        return {path: "\n\n".join(self._statements(path)) + "\n" for path in self._kept}

    def _statements(self, path: Path) -> list[str]:
        (lines, body), texts = self._files[path], []
        for node in (body[number] for number in sorted(self._kept[path])):
            if isinstance(node, ast.Import | ast.ImportFrom):
                aliases = (each for each in node.names if _bound(each) in self._names[path])
                texts.append("\n".join(_import(path, node, alias) for alias in aliases))
            else:
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
                texts.append("\n".join(lines[first - 1 : node.end_lineno]))
        return texts


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _attributes(name: str, users: list[ast.stmt]) -> set[str]:
    nodes = (each for user in users for each in ast.walk(user) if isinstance(each, ast.Attribute))
    return {node.attr for node in nodes if getattr(node.value, "id", None) == name}


def _import(path: Path, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    source = getattr(node, "module", None)
    module = written = source or alias.name
    if getattr(node, "level", 0):
        module = module_name(path.with_name(f"{module}.py"))
    elif module in _REPLACED:
        module = SUPPORT
    if source:
        return f"from {module} import {ast.unparse(alias)}"
    return (
        f"import {ast.unparse(alias)}"
        if module == written
        else f"import {module} as {_bound(alias)}"
    )


def _support_names() -> set[str]:
    return {name for node in ast.parse(support_source()).body for name in effects(node).writes}
