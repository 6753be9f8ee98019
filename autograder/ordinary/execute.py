"""Runs a restored notebook from top to bottom, and keeps track of what may excuse a failure."""

from dataclasses import dataclass
from typing import Protocol

from autograder.files import Files
from autograder.intake.ordinary.restore import Entry
from autograder.intake.ordinary.template import Kind
from autograder.ordinary import obstacles
from autograder.results import Hold
from autograder.sandbox.protocol import CellReply, CellRequest, Raised
from autograder.sandbox.supervisor import Stopped


class AnyKernel(Protocol):
    """Its methods raise `Stopped`, after which it has to be started again."""

    def start(self, files: Files) -> None: ...

    def run(self, request: CellRequest) -> CellReply: ...

    def written_files(self) -> Files: ...


@dataclass
class Outcome:
    reply: CellReply
    obstacle: Hold | None = None
    """What kept this cell from running as it would in Jupyter."""
    earlier_obstacle: Hold | None = None
    was_stopped: bool = False

    @property
    def can_run_again(self) -> bool:
        return not (self.was_stopped or self.reply.is_endless)


Outcomes = dict[int, Outcome]
"""By the cell's index among the entries."""


def request_for(entries: list[Entry], index: int, is_quiet: bool = False) -> CellRequest:
    entry = entries[index]
    return CellRequest(index, entry.cell.source, entry.kind is Kind.TEST, is_quiet)


class Execution:
    """One submission's notebooks. Each has a fresh kernel, and the files that those before left."""

    def __init__(self, kernel: AnyKernel, files: Files, draws: bool) -> None:
        self.files, self._kernel, self._draws = files, kernel, draws
        self._obstacle: Hold | None = None

    def run(self, entries: list[Entry], passes_files_on: bool) -> Outcomes:
        outcomes, is_started, obstacle = Outcomes(), False, self._obstacle
        for index in (index for index, entry in enumerate(entries) if entry.runs):
            try:
                if not is_started:
                    self._catch_up(entries, outcomes)
                # Drawing a test's figure may raise or warn, so its score needs it.
                is_quiet = not (self._draws or entries[index].kind is Kind.TEST)
                reply = self._kernel.run(request_for(entries, index, is_quiet))
                outcome = Outcome(reply, obstacles.in_reply(entries[index], reply), obstacle)
            except Stopped as stop:
                reply = CellReply(raised=Raised("Stopped", f"The cell {stop}."))
                outcome = Outcome(reply, obstacles.in_stop(entries[index], stop), obstacle, True)
            outcomes[index], is_started = outcome, not outcome.was_stopped
            obstacle = obstacle or outcome.obstacle
        if passes_files_on and outcomes:
            try:
                if not is_started:
                    self._catch_up(entries, outcomes)
                self.files = self.files | self._kernel.written_files()
            except Stopped:
                self._obstacle = obstacles.FILES_NOT_PASSED_ON
        return outcomes

    def _catch_up(self, entries: list[Entry], outcomes: Outcomes) -> None:
        self._kernel.start(self.files)
        for index in (index for index in outcomes if outcomes[index].can_run_again):
            self._kernel.run(request_for(entries, index, is_quiet=True))
