"""Runs the search for a repair on the answers whose test cells fail. It changes no score.

Candidates may hold statements of the solution. So they run in children of their own, and nothing
that those children say is passed on, except which tests pass.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from autograder import repair
from autograder.files import Files
from autograder.intake.ordinary.restore import Entry
from autograder.intake.ordinary.template import Kind
from autograder.intake.syntax import is_too_long
from autograder.ordinary.execute import Outcomes, request_for
from autograder.ordinary.explain import answers_above
from autograder.results import Slip
from autograder.sandbox.kernel import Kernel
from autograder.sandbox.protocol import CellReply, Raised
from autograder.sandbox.supervisor import Stopped

SECONDS = 10
"""For all the searches in one notebook."""
_CANDIDATES, _STEPS_IN_A_CANDIDATE = 1000, 2500
_LEAST_STEPS, _MOST_STEPS, _STEPS_OVER_THE_USUAL = 20_000, 1_000_000, 10
_QUOTED = 500
_MAY_BIND = re.compile(r"(?<![=!<>])=(?!=)|\b(?:def|class|import|for|with|del)\b")
Passes = Callable[[Entry, CellReply], bool]


def find_slips(
    kernel: Kernel,
    files: Files,
    entries: list[Entry],
    outcomes: Outcomes,
    failing: set[int],
    solutions: dict[str, str],
    passes: Passes,
) -> Iterator[tuple[int, list[Slip]]]:
    """Each test cell that a repair makes pass, with the slips. `solutions` go by grade id."""
    notebook, earlier = _Notebook(kernel, files, entries, outcomes, passes), list[Slip]()
    all_tests = (index for index in outcomes if entries[index].kind is Kind.TEST)
    for above, group in groupby(all_tests, lambda test: answers_above(entries, test)):
        tests = list(group)
        own = [n for n in above if n < tests[0] and n in outcomes and entries[n].is_work]
        sources = {index: entries[index].cell.source for index in own}
        if not (sources and failing.intersection(tests)) or any(map(is_too_long, sources.values())):
            continue
        oracle, left = _Oracle(notebook, sources, tests), failing.intersection(tests)
        if earlier:  # The fault may lie in an answer that this one calls.
            mended = left & {tests[stage] for stage in oracle.confirm(sources)}
            yield from ((test, earlier) for test in mended)
            left -= mended
        stubs = [slot.released for n in above if (slot := entries[n].slot) and slot.kind.is_answer]
        reference = "\n\n".join(solutions.get(stub.grade_id, "") for stub in stubs)
        stub = "\n\n".join(stub.source for stub in stubs)
        if left and (found := repair.search(sources, reference, stub, oracle)):
            earlier = [_placed(slip, entries[slip.cell]) for slip in found.slips]
            mended = left & {tests[stage] for stage in oracle.confirm(found.sources)}
            yield from ((test, earlier) for test in mended)
            notebook.mended |= found.sources


def _placed(slip: repair.Slip, entry: Entry) -> Slip:
    code = entry.cell.source.split("\n")[slip.line - 1].strip()[:_QUOTED]
    return Slip(entry.number, slip.line, code, slip.advice, slip.change[:_QUOTED], slip.group)


class _Notebook:
    def __init__(
        self, kernel: Kernel, files: Files, entries: list[Entry], outcomes: Outcomes, passes: Passes
    ) -> None:
        self.kernel, self.entries, self.passes, self._files = kernel, entries, passes, files
        self.runnable = [index for index, outcome in outcomes.items() if not outcome.was_stopped]
        self.mended: dict[int, str] = {}

    def start_above(self, first: int) -> None:
        self.kernel.start(self._files)
        for index in (index for index in self.runnable if index < first):
            source = self.mended.get(index, self.entries[index].cell.source)
            request = request_for(self.entries, index, is_quiet=True)
            self.kernel.run(replace(request, source=source, most_steps=_MOST_STEPS))


class _Oracle:
    """Each test cell is a stage, with one case."""

    def __init__(self, notebook: _Notebook, sources: repair.Sources, tests: list[int]) -> None:
        self._notebook, self._first, self._tests = notebook, min(sources), tests
        self.stages = [[test] for test in tests]
        self._spent, self._usual_steps, self._is_started = 0.0, 0, False
        self._confirmed: dict[tuple[str, ...], set[int]] = {}

    def exhausted(self) -> bool:
        return self._spent >= _CANDIDATES or self._notebook.kernel.is_out_of_time

    def failures(
        self, sources: repair.Sources, cases: Sequence[int], limit: int | None = None
    ) -> list[repair.Failure]:
        found: list[repair.Failure] = []
        for case in cases:
            if len(found) == limit:
                break
            replies = self._run(sources, [case])
            if not self._notebook.passes(self._notebook.entries[case], replies[case]):
                found.append(repair.Failure(case, _raised(replies[case], sources)))
        return found

    def covered(self, sources: repair.Sources, case: int) -> set[tuple[int, int]]:
        replies = self._run(sources, [case], with_coverage=True).values()
        return {place for reply in replies for place in reply.covered if place[0] in sources}

    def confirm(self, sources: repair.Sources) -> set[int]:
        if (key := tuple(sources.values())) not in self._confirmed:
            self._is_started, notebook = False, self._notebook
            replies = self._run(sources, self._tests, is_whole=True)
            self._confirmed[key] = {
                stage
                for stage, test in enumerate(self._tests)
                if notebook.passes(notebook.entries[test], replies[test])
            }
        return self._confirmed[key]

    def _run(
        self,
        sources: repair.Sources,
        tests: list[int],
        with_coverage: bool = False,
        is_whole: bool = False,
    ) -> dict[int, CellReply]:
        """Unless `is_whole`, cells between the answer and the test run only if they bind names."""
        notebook, entries = self._notebook, self._notebook.entries
        replies = {test: CellReply(raised=Raised("Endless", "")) for test in tests}
        steps = _LEAST_STEPS + _STEPS_OVER_THE_USUAL * self._usual_steps
        self._spent += 0.5
        try:
            if not self._is_started:
                notebook.start_above(self._first)
                self._is_started = True
            for index in (n for n in notebook.runnable if self._first <= n <= tests[-1]):
                source = sources.get(index, entries[index].cell.source)
                if is_whole or index in sources or index in tests or _MAY_BIND.search(source):
                    request = replace(
                        request_for(entries, index, is_quiet=True),
                        source=source,
                        most_steps=_MOST_STEPS if is_whole else min(steps, _MOST_STEPS),
                        with_coverage=with_coverage,
                        rewinds=index == self._first,
                    )
                    reply = replies[index] = notebook.kernel.run(request)
                    self._spent += reply.steps / _STEPS_IN_A_CANDIDATE * (not is_whole)
                    if is_whole and not (reply.raised and reply.raised.kind == "Endless"):
                        self._usual_steps = max(self._usual_steps, reply.steps)
        except Stopped:
            self._is_started, self._spent = False, self._spent + _CANDIDATES / 4
        return replies


def _raised(reply: CellReply, sources: repair.Sources) -> repair.Raised | None:
    place = next((frame for frame in reversed(reply.frames) if frame[0] in sources), None)
    if not reply.raised or (reply.raised.kind == "AssertionError" and not place):
        return None
    return repair.Raised(reply.raised.kind, reply.raised.message, place)
