"""The cases that every student meets: drawn once by Hypothesis, then stored as data.

A seed would not do. Hypothesis's draws change with its version, and with the literals of whatever
local modules are imported. Cases are filed under a digest of the code that draws them, so tests
with the same decorators share theirs, and editing a test's body or points keeps them.
"""

import ast
import base64
import copy
import json
from collections.abc import Callable
from datetime import date, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.errors import CourseError, require_format
from autograder.files import digest
from autograder.harness.hypothesis_adapter import draw, written_function
from autograder.layout import CASES_FILE
from autograder.replies import NewCases
from autograder.sandbox.values.frames import is_from_pandas
from autograder.sandbox.values.packing import pack, tagged, unpacker

FORMAT = 2
"""It adds `$packed` values. A file that has none is written as format 1."""
_PACKED = (set, frozenset, dict, bytes, date, time, timedelta, np.ndarray, np.generic)
_DRAWING_DECORATORS = ("given", "settings", "example", "public")


class CaseStore:
    def __init__(self, suite: Path) -> None:
        path = suite / CASES_FILE
        self._stored: dict[str, list[dict[str, Any]]] = {}
        if path.exists():
            document = json.loads(path.read_bytes(), object_hook=_from_json)
            require_format(document["format"], FORMAT, f"{suite.name}/{CASES_FILE}")
            self._stored = document["cases"]
        self._used: dict[str, list[dict[str, Any]]] = {}
        self._drawn_for: dict[str, None] = {}
        helpers = (path for path in sorted(suite.rglob("*.py")) if path.name[:5] != "test_")
        texts = (path.read_text(encoding="utf-8-sig") for path in helpers)
        self._strategy_modules = digest(*(text for text in texts if "hypothesis" in text))

    def cases(self, test: Any, fixed: dict[str, Any]) -> list[dict[str, Any]]:
        """The test's cases, smallest first."""
        key = digest(self._strategy_modules, _drawing_code(written_function(test)))
        if key not in self._used:
            self._used[key] = self._stored.get(key) or _draw(test, fixed)
        if key not in self._stored:
            self._drawn_for[test.__name__] = None
        return self._used[key]

    def new_content(self) -> NewCases | None:
        """The file as it should now be, or None if it is current."""
        if self._used.keys() == self._stored.keys():
            return None
        groups = ",\n".join(
            f'"{key}": [\n' + ",\n".join(map(as_json, cases)) + "\n]"
            for key, cases in self._used.items()
        )
        number = FORMAT if '"$packed"' in groups else 1
        text = f'{{"format": {number}, "cases": {{\n{groups}\n}}}}\n'
        return NewCases(text.encode(), list(self._drawn_for))


def _draw(test: Any, fixed: dict[str, Any]) -> list[dict[str, Any]]:
    texts: set[str] = set()
    draw(test, fixed, lambda case: texts.add(as_json(case)))
    ordered = sorted(texts, key=lambda text: (text.count(","), len(text), text))
    return [json.loads(text, object_hook=_from_json) for text in ordered]


@cache
def _drawing_code(function: Callable[..., None]) -> str:
    """The test's Hypothesis decorators, and what they use from the test's own file."""
    lines, body = _parsed(function.__code__.co_filename)
    test = next(
        node
        for top in body
        for node in ast.walk(top)
        if isinstance(node, ast.FunctionDef)
        and node.name == function.__name__
        and node.lineno >= function.__code__.co_firstlineno
    )
    calls = [node for node in test.decorator_list if isinstance(node, ast.Call)]
    nodes: list[ast.expr | ast.stmt] = [
        call for call in calls if ast.unparse(call.func).endswith(_DRAWING_DECORATORS)
    ]
    for node in nodes:  # The list grows as definitions are reached.
        names = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
        nodes += [other for other in body if other not in nodes and _defines(other, names)]
    return "\n".join("\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in nodes)


@cache
def _parsed(file: str) -> tuple[list[str], list[ast.stmt]]:
    text = Path(file).read_text(encoding="utf-8-sig")
    return text.split("\n"), ast.parse(text).body


def _defines(node: ast.stmt, names: set[str]) -> bool:
    targets = node.targets if isinstance(node, ast.Assign) else []
    assigned = {name.id for t in targets for name in ast.walk(t) if isinstance(name, ast.Name)}
    return bool(assigned & names) or getattr(node, "name", None) in names


def as_json(case: dict[str, Any]) -> str:
    return json.dumps(_to_json(case), separators=(",", ":"))


def _to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind not in "mM":
        return {"$array": value.ravel().tolist(), "dtype": value.dtype.str, "shape": value.shape}
    if isinstance(value, np.generic) and value.dtype.kind not in "mM":
        return value.item()
    if isinstance(value, tuple):
        return {"$tuple": _to_json(list(value))}
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _to_json(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    if not (isinstance(value, _PACKED) or is_from_pandas(value)):
        _refuse(value)
    return {"$packed": base64.b64encode(pack(tagged(value), _refuse)).decode()}


def _refuse(value: object) -> Any:
    raise CourseError(f"A strategy drew a {type(value).__name__}. Cases must be plain data.")


def _from_json(value: dict[str, Any]) -> Any:
    if "$array" in value:
        array = np.array(value["$array"], dtype=value["dtype"]).reshape(value["shape"])
        array.flags.writeable = False  # Every student shares it.
        return array
    if "$packed" in value:
        packed = msgpack.decode(base64.b64decode(value["$packed"]), ext_hook=unpacker(_refuse))
        return copy.deepcopy(packed)  # A copy has real tuples and sets.
    return tuple(value["$tuple"]) if "$tuple" in value else value
