"""What crosses the sandbox's boundary.

Requests come from the trusted side and are pickled. Replies come from beside the student's code,
so they are MessagePack: plain data, and handles to all other objects. `values/` has the details.
"""

import re
import struct
from collections.abc import Callable, Mapping
from typing import IO, Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from autograder.cells import Role
from autograder.sandbox.values.packing import Ref, pack, unpacker

MAX_REPLY_BYTES = 16 * 2**20
_LENGTH = struct.Struct("!I")
_WHERE = re.compile(r"(?P<label>.*?)(?P<magic> \(below %%\w+\))?, line (?P<line>[0-9]{1,9})")


class Raised(msgspec.Struct, frozen=True):
    """An exception, and the last line of the student's own code that it passed through."""

    kind: str
    message: str
    where: str = ""
    code: str = ""
    is_leftover: bool = False
    """It is a stub's `raise`, in a function that has other statements too."""


class Reply(msgspec.Struct, array_like=True):
    value: Any = None
    raised: Raised | None = None
    missing: str = ""
    """A module that this request needed, and that could not be found."""


class ProgramCell(msgspec.Struct, frozen=True):
    label: str
    source: str
    role: Role


class StandIns(msgspec.Struct, frozen=True):
    """Reference code, whose values take the place of the student's."""

    source: str
    last_cells: dict[str, int]
    """For each name to replace, the last cell of the student's own answer."""


class Program(msgspec.Struct, frozen=True):
    cells: list[ProgramCell]
    graded: dict[str, list[str]]
    """The names that each exercise is graded by."""
    stubs: list[str]
    support_files: dict[str, bytes]
    own_files: dict[str, bytes]
    stand_ins: StandIns | None = None

    def with_sources(self, sources: Mapping[int, str]) -> Program:
        cells = [replace(c, source=sources.get(n, c.source)) for n, c in enumerate(self.cells)]
        return replace(self, cells=cells)

    def place_of(self, where: str) -> tuple[int, int] | None:
        """For an exception's `where`: the cell's index, and the line."""
        found = _WHERE.fullmatch(where)
        for index, cell in enumerate(self.cells):
            if found and cell.label == found["label"]:
                above = (
                    cell.source[: cell.source.find("%%")].count("\n") + 1 if found["magic"] else 0
                )
                return index, above + int(found["line"])
        return None


class CandidateCall(msgspec.Struct):
    """A request to a changed version of some cells. `most_lines` is for the student's own lines."""

    cells: dict[int, str]
    request: bytes
    most_lines: int
    most_steps: int
    with_coverage: bool


class CandidateReply(msgspec.Struct, array_like=True):
    reply: bytes
    steps: Annotated[int, msgspec.Meta(ge=0)]
    covered: list[tuple[int, int]]


Place = tuple[int, str]
"""A cell's index, and what tells one of its top-level statements from the others."""


class Omissions(msgspec.Struct):
    """What is left out when the cells run again."""

    crashed: set[Place] = set()
    timed_out: set[Place] = set()
    cell_ends: set[Place] = set()
    """After these, a cell may only define new names, whether they run again or not."""
    slow: set[Place] = set()
    """Left out unless an answer needs them."""
    experiments: bool = False
    """Everything that no answer needs."""


class Progress(msgspec.Struct, array_like=True):
    """Sent before each top-level statement, and after one that fails. `cell` -1 ends the load."""

    cell: int
    statement: str = ""
    importing: bool = False
    needed_by: list[str] | None = None
    """The exercises that it can affect. That is not worked out for the first load."""
    raised: Raised | None = None
    ends_cell: bool = False


class NotebookStart(msgspec.Struct):
    """Begins an ordinary notebook, whose cells then come one at a time."""

    files: dict[str, bytes]


class CellRequest(msgspec.Struct):
    index: int
    source: str
    is_test: bool = False
    is_quiet: bool = False
    """No figure is drawn."""
    most_steps: int = 0
    """If it is not 0, steps are counted, as for a `CandidateCall`."""
    with_coverage: bool = False
    rewinds: bool = False
    """The global names are first put back as they were at the first request with this flag."""


class Shown(msgspec.Struct, array_like=True):
    kind: Literal["stdout", "stderr", "display", "result"]
    text: str = ""
    png: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9+/=\n]*$")] = ""


class CellReply(msgspec.Struct, array_like=True):
    shown: list[Shown] = []
    raised: Raised | None = None
    frames: list[tuple[int, int]] = []
    """The cells and lines that the exception passed through, from the outermost."""
    is_endless: bool = False
    is_overdue: bool = False
    """It ended past its limit, or looking for an endless loop may have changed what it did."""
    missing: str = ""
    """A module that could not be found."""
    refused: str = ""
    """What the cell asked for that the sandbox forbids."""
    steps: int = 0
    covered: list[tuple[int, int]] = []


class ReplyTooLarge(Exception):
    pass


def encode(reply: Reply | Progress | CandidateReply | CellReply) -> bytes:
    return pack(reply, id)


def reply_decoder(proxy_for: Callable[[Ref], object]) -> msgspec.msgpack.Decoder[Reply]:
    return msgspec.msgpack.Decoder(Reply, ext_hook=unpacker(proxy_for))


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(_LENGTH.pack(len(message)) + message)
    stream.flush()


def receive(stream: IO[bytes], limit: int | None = None) -> bytes:
    header = stream.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        raise EOFError
    (length,) = _LENGTH.unpack(header)
    if limit is not None and length > limit:
        raise ReplyTooLarge
    message = stream.read(length)
    if len(message) < length:
        raise EOFError
    return message
