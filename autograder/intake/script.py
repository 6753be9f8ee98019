"""Reads a `.py` file, Jupyter's and Colab's exports included. Line numbers are kept."""

import ast
import re
import warnings

from autograder.intake.handout import Handout
from autograder.intake.size_limits import MAX_SOURCE_CHARACTERS, MAX_TOKENS, Unreadable
from autograder.intake.syntax import is_too_long, masked
from autograder.intake.written.prose import commented_out, heads_a_block, is_not_code
from autograder.sandbox.inside.syntax import DEFINITIONS, WRAPPING_MAGICS

_MAX_REPAIRS = 100
_COLAB_CELL_MAGIC = re.compile(
    rf"^(# Commented out IPython magic.*\n# %%(?:{'|'.join(WRAPPING_MAGICS)})\b.*\n)((?:#.*\n?)+)",
    re.M,
)
_CELL_START = re.compile(r"^(?=# (?:In\[|%%))", re.M)
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


def read(name: str, text: str, handout: Handout, notes: list[str]) -> tuple[str, str]:
    """The script less what Python cannot parse, and that less the handout's own statements."""
    if is_too_long(text):
        raise Unreadable(f"{name} is over the limit of {MAX_TOKENS:,} words and signs.")
    text = _COLAB_CELL_MAGIC.sub(lambda cell: cell[1] + re.sub(r"(?m)^# ?", "", cell[2]), text)
    lines = "".join(map(commented_out, _CELL_START.split(text))).split("\n")
    for _ in range(min(_MAX_REPAIRS, 2 * MAX_SOURCE_CHARACTERS // len(text))):  # Each parses anew.
        try:
            given = _given_spans(lines, handout)
        except SyntaxError as error:
            _drop_broken(lines, min(error.lineno or 1, len(lines)) - 1, name, error.msg, notes)
        except ValueError, RecursionError, MemoryError:
            break
        else:
            mended = "\n".join(lines)
            for first, end in given:
                _blank(lines, first, end)
            return mended, handout.stub_code.without_overriding("\n".join(lines), set())
    raise Unreadable(f"{name} cannot be read as Python.")


def _given_spans(lines: list[str], handout: Handout) -> list[tuple[int, int]]:
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse("\n".join(lines)).body
    loose = (node for node in statements if not isinstance(node, DEFINITIONS))
    given = (node for node in loose if ast.dump(node) in handout.given_statements)
    return [(node.lineno - 1, node.end_lineno or node.lineno) for node in given]


def _drop_broken(lines: list[str], at: int, name: str, problem: str, notes: list[str]) -> None:
    if magic := re.match(r"(\s*)(?:%time +(.*)|[%!].*)", lines[at]):
        lines[at] = magic[1] + (magic[2] or "pass")
        return
    if is_not_code(masked(lines[at])) and not heads_a_block(lines, at):
        lines[at] = f"# {lines[at]}"
        return
    starts = [index for index, line in enumerate(lines) if _STARTS_STATEMENT.match(line)]
    # "Expected an indented block" points at the statement after the broken one.
    culprit = at - 1 if problem.startswith("expected an indented") and at in starts else at
    first = max((index for index in starts if index <= culprit), default=0)
    end = min((index for index in starts if index > culprit), default=len(lines))
    _blank(lines, first, end)
    notes.append(f"Dropped the statement at {name}, line {at + 1}. SyntaxError: {problem}")


def _blank(lines: list[str], first: int, end: int) -> None:
    lines[first:end] = [""] * (end - first)


def prose(text: str) -> list[str]:
    """The lines as they read in the notebook, whose Markdown became comments or strings."""
    lines = (re.sub(r'^"""|"""$', "", line) for line in text.split("\n"))
    return [re.sub(r"^# ?", "", line) for line in lines if not re.match(r"# (In\[|%%)", line)]
