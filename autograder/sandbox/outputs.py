"""Keeps a cell's outputs, as far as there is room for them."""

import base64
from typing import Any, Literal

from autograder.sandbox.protocol import Shown
from autograder.text import printable

_CHARACTERS, _OUTPUTS_OF_A_KIND, _PICTURE_CHARACTERS = 10_000, 30, 8 * 2**20
_CUT = "\n[output cut]"


class Outputs:
    """One cell's. Each kind has room of its own, so printing cannot push a warning out."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.shown: list[Shown] = []
        self._counts = dict.fromkeys(("stdout", "stderr", "display", "result"), 0)
        self._picture_room = _PICTURE_CHARACTERS

    def write(self, kind: Literal["stdout", "stderr"], text: str) -> None:
        if not (self.shown and self.shown[-1].kind == kind):
            self._add(Shown(kind, _cut(text)))
        elif len(self.shown[-1].text) <= _CHARACTERS:
            self.shown[-1].text = _cut(self.shown[-1].text + text)

    def display(self, kind: Literal["display", "result"], data: dict[str, Any]) -> None:
        picture = data.get("image/png", "")
        png = base64.b64encode(picture).decode() if isinstance(picture, bytes) else picture
        self._picture_room -= len(png)
        text = data.get("text/markdown") or data.get("text/latex") or data.get("text/plain", "")
        self._add(Shown(kind, _cut(str(text)), png if self._picture_room >= 0 else ""))

    def _add(self, output: Shown) -> None:
        self._counts[output.kind] += 1
        if self._counts[output.kind] <= _OUTPUTS_OF_A_KIND:
            self.shown.append(output)


def _cut(text: str) -> str:
    return printable(text[:_CHARACTERS]) + _CUT * (len(text) > _CHARACTERS)
