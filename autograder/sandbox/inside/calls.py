"""Answers requests about the objects in one namespace: a student's, or a reference solution's."""

import linecache
import operator
import pickle
import traceback
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from autograder.sandbox import protocol
from autograder.sandbox.inside.missing_packages import MissingPackages
from autograder.sandbox.inside.syntax import CELL_PREFIX, function_at, without_docstring
from autograder.sandbox.values.figures import close_figures
from autograder.sandbox.values.packing import pack, tagged
from autograder.text import printable

_MESSAGE_CHARACTERS = 500


def value_of(variable: object) -> object:
    """The probe that reads a variable."""
    return variable


class Interpreter:
    def __init__(
        self,
        namespace: dict[str, Any],
        find_function: Callable[[str, str], Callable[..., Any]],
        own_files: frozenset[str] = frozenset(),
        missing: MissingPackages | None = None,
        prepare: Callable[[str], None] = lambda name: None,
    ) -> None:
        """`prepare` is called with a global name before it is looked up."""
        self._missing, self._prepare = missing, prepare
        self._namespace = namespace
        self._find_function = find_function
        self._own_files = own_files
        self._objects: list[object] = []
        self._handles: dict[int, int] = {}

    def answer(self, request: bytes) -> bytes:
        """A request's last values go with its keywords. Those at `refs` name objects here."""
        module, name, values, keywords, refs, old_values = pickle.loads(request)
        function = self._find_function(module, name)
        missing, lacking = self._missing, ""
        try:
            if function is operator.call and isinstance(values[0], str) and not old_values:
                close_figures()
            for place in refs:
                if missing and isinstance(values[place], str):
                    lacking = lacking or missing.behind_name(values[place])
                values[place] = self._resolve(values[place])
            named = {keyword: values.pop() for keyword in reversed(keywords)}
            value = function(*values, **dict(reversed(named.items())))
            reply = protocol.Reply(value if old_values else tagged(value), None, lacking)
            return pack(reply, self._handle_for, old_values)
        except BaseException as error:
            lacking = lacking or (missing.behind(error) if missing else "")
            return protocol.encode(protocol.Reply(None, describe(error, self._own_files), lacking))

    def forget_objects(self) -> None:
        self._objects.clear()
        self._handles.clear()

    def _resolve(self, key: str | int) -> Any:
        if isinstance(key, int):
            return self._objects[key]
        self._prepare(key)
        if key not in self._namespace:
            raise NameError(f"`{key}` is not defined once your cells have run.")
        return self._namespace[key]

    def _handle_for(self, value: object) -> int:
        if id(value) not in self._handles:
            self._handles[id(value)] = len(self._objects)
            self._objects.append(value)
        return self._handles[id(value)]


def describe(error: BaseException, own_files: frozenset[str] = frozenset()) -> protocol.Raised:
    places = [
        (frame.f_code.co_filename, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
        message = str(error.msg)
    where, code, is_leftover = "", "", False
    for file, line in reversed(places):
        if file.startswith(CELL_PREFIX) or PurePath(file).name in own_files:
            label = PurePath(file).name.removeprefix(CELL_PREFIX).removesuffix(">")
            where, code = f"{label}, line {line}", linecache.getline(file, line).strip()
            if isinstance(error, NotImplementedError) and "NotImplementedError" in code:
                function = function_at(file, line)
                is_leftover = bool(function and len(without_docstring(function)) > 1)
            break
    texts = (type(error).__name__, message, where, code)
    kind, message, where, code = (printable(text[:_MESSAGE_CHARACTERS]) for text in texts)
    return protocol.Raised(kind, message, where, code, is_leftover)
