"""Edits to the text of a reference solution. Unlike a `TreeEdit`, one depends on its layout."""

from autograder.diagnosis.syntax.tree_edits import TreeEdit

TextEdit = dict[str, str]
"""Replaces every occurrence of each key. Added lines take the indentation of the line they join."""
Edit = TreeEdit | TextEdit


def before(anchor: str, code: str) -> TextEdit:
    """Insert `code` before the line that starts with `anchor`. Insertions combine freely."""
    return {anchor: f"{code}\n{anchor}"}


def after(anchor: str, code: str) -> TextEdit:
    """Insert `code` after the line that ends with `anchor`."""
    return {anchor: f"{anchor}\n{code}"}


def apply_edit(source: str, edit: TextEdit) -> str | None:
    """None if the source lacks one of the edit's keys."""
    for old, new in edit.items():
        if old not in source:
            return None
        lines = source.split("\n")
        source = "\n".join([_replace(line, old, new) if old in line else line for line in lines])
    return source


def _replace(line: str, old: str, new: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    return line.replace(old, new.replace("\n", f"\n{indent}"))
