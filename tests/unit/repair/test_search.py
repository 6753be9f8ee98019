"""The search, against an oracle that really runs small programs."""

import random
import sys
import textwrap
import traceback
from functools import cache

import pytest

from autograder.repair import Advice, Failure, Raised, misnamed, search
from autograder.repair.edits import Edit, Splice, apply, extend, mended
from autograder.repair.program import Program

REFERENCE = '''\
import math


class Tally:
    def __init__(self, weight=2, start=0):
        self.weight = weight
        self.start = start

    def add_up(self, values):
        """Set self.totals_ to the running totals of the weighted values, and return self."""
        total = self.start
        self.totals_ = []
        for value in values:
            total += self.weight * value
            self.totals_.append(total)
        return self


def spread(values):
    middle = sum(values) / len(values)
    return math.sqrt(sum((value - middle) ** 2 for value in values) / len(values))


def place(item, ordered):
    for index in range(len(ordered)):
        if item <= ordered[index]:
            return index
    return len(ordered)
'''
STUB = '''\
class Tally:
    def __init__(self, weight=2, start=0):
        self.weight = weight
        self.start = start

    def add_up(self, values):
        """Set self.totals_ to the running totals of the weighted values, and return self."""
        raise NotImplementedError()


def spread(values):
    raise NotImplementedError()


def place(item, ordered):
    raise NotImplementedError()
'''
RIGHT = """\
import math

class Tally:
    def __init__(self, weight=2, start=0):
        self.weight = weight
        self.start = start

    def add_up(self, values):
        self.totals_ = []
        so_far = self.start  # où l'on commence
        for v in values:
            so_far += v * self.weight
            self.totals_.append(so_far)
        return self

def spread(values):
    n = len(values)
    mean = sum(values) / n
    squares = [
        (v - mean) ** 2
        for v in values
    ]
    return math.sqrt(sum(squares) / n)

def place(item, ordered):
    for i, other in enumerate(ordered):
        if other >= item:
            return i
    return len(ordered)
"""
LISTS = [[], [3], [1, 4], [2, 2, 7], [-3, 0, 5, 9]]
STAGES = [
    [
        f"Tally(weight={w}, start={s}).add_up({v}).totals_"
        for v in LISTS
        for w, s in [(2, 0), (3, 5)]
    ],
    [f"round(spread({values}), 9)" for values in LISTS[1:]],
    [f"place({item}, {values})" for values in LISTS for item in (-5, 2, 4, 20)],
]
CASES = [case for stage in STAGES for case in stage]


class Endless(BaseException):
    pass


@cache
def compiled(number, text):
    try:
        return compile(text.replace("%time", "#time"), str(number), "exec")
    except SyntaxError, RecursionError, MemoryError:
        return ""


def run(sources, case):
    """The value or the error, and the lines that ran."""
    lines, namespace = [], {}

    def trace(frame, event, _):
        if not frame.f_code.co_filename.isdigit():
            return None
        if event == "line":
            lines.append((int(frame.f_code.co_filename), frame.f_lineno))
        if len(lines) > 500:
            raise Endless
        return trace

    earlier = sys.gettrace()
    try:
        for number, text in sources.items():
            exec(compiled(number, text), namespace)
        sys.settrace(trace)
        return eval(CASES[case], namespace), set(lines)
    except (Exception, Endless) as error:
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        places = [(int(file), line) for file, line in frames if file.isdigit()]
        return Raised(type(error).__name__, str(error), places[-1] if places else None), set(lines)
    finally:
        sys.settrace(earlier)


EXPECTED = [run({0: REFERENCE}, case)[0] for case in range(len(CASES))]


class Tests:
    __test__ = False

    def __init__(self, budget=400):
        self.stages = [[CASES.index(case) for case in stage] for stage in STAGES]
        self.budget, self.tried = budget, []

    def failures(self, sources, cases, limit=None):
        if sources not in self.tried:
            self.tried.append(sources)
        found = []
        for case in cases:
            if len(found) != limit and (value := run(sources, case)[0]) != EXPECTED[case]:
                found.append(Failure(case, value if isinstance(value, Raised) else None))
        return found

    def covered(self, sources, case):
        return run(sources, case)[1]

    def confirm(self, sources):
        return {
            number
            for number, stage in enumerate(self.stages)
            if all(run(sources, case)[0] == EXPECTED[case] for case in stage)
        }

    def exhausted(self):
        return len(self.tried) >= self.budget


def wrong(*edits, text=RIGHT):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def repair_of(*edits, oracle=None):
    return search({7: wrong(*edits)}, REFERENCE, STUB, oracle or Tests())


APPEND = "    self.totals_.append(so_far)"
SLIPS = {
    "comparison": (">= item", "> item", 27),
    "assignment": ("so_far += v", "so_far = v", 12),
    "hard-coded setting": ("v * self.weight", "v * 2", 12),
    "missing factor": ("v * self.weight", "v", 12),
    "misspelt attribute": ("totals_.append", "totlas_.append", 13),
    "missing self": ("= self.start", "= start", 10),
    "out of the loop": (f"        {APPEND}", f"    {APPEND}", 13),
    "into the loop": ("        return self", "            return self", 14),
    "missing return": ("        return self\n", "", 13),
    "missing start": ("        self.totals_ = []\n", "", 9),
    "leftover raise": ("    n = len", "    raise NotImplementedError()\n    n = len", 17),
    "brackets": ("(v - mean) ** 2", "v - mean ** 2", 20),
    "missing call": ("math.sqrt(sum(squares) / n)", "sum(squares) / n", 23),
    "missing import": ("import math", "", 23),
    "sibling function": ("mean = sum(", "mean = max(", 18),
    "swapped targets": ("i, other in", "other, i in", 26),
    "off by one": ("return len(ordered)", "return len(ordered) - 1", 29),
}


@pytest.mark.parametrize(("old", "new", "line"), SLIPS.values(), ids=SLIPS)
def test_a_slip_gets_its_line(old, new, line):
    repair = repair_of((old, new))
    assert repair.complete
    assert [(slip.cell, slip.line) for slip in repair.slips] == [(7, line)]
    assert Tests().confirm(repair.sources) == {0, 1, 2}
    assert repair.slips[0].advice in set(Advice)
    assert repair.slips[0].without == {7: wrong((old, new))}


def test_the_rest_of_the_text_is_kept():
    text = RIGHT.replace("\n", "\r\n").replace("so_far = self.start", "é = so_far = self.start")
    repair = search({0: text.replace("= self.start", "= 0")}, REFERENCE, STUB, Tests())
    assert repair.sources == {0: text}


def test_several_slips_are_told_apart_by_their_original_lines():
    edits = [SLIPS[name][:2] for name in ("missing return", "leftover raise", "comparison")]
    repair = repair_of(*edits)
    assert repair.sources == {7: RIGHT}
    assert [slip.line for slip in repair.slips] == [13, 16, 27]
    assert [slip.without for slip in repair.slips] == [{7: wrong(edit)} for edit in edits]
    assert [slip.supplied for slip in repair.slips] == [2, 0, 1]
    assert repair.slips[2].change == "if other > item: -> if other >= item:"


def test_it_gets_past_an_exception_to_a_slip_behind_it():
    repair = repair_of(SLIPS["misspelt attribute"][:2], SLIPS["assignment"][:2])
    assert repair.sources == {7: RIGHT}


def test_an_unwritten_function_is_not_written_for_the_student():
    body = RIGHT[RIGHT.index("    n = len") : RIGHT.index("\ndef place")]
    unwritten = (body, "    raise NotImplementedError()\n")
    repair = repair_of(unwritten, SLIPS["comparison"][:2])
    assert not repair.complete
    assert repair.sources == {7: wrong(unwritten)}


def test_a_named_mistake_leads_to_its_line_sooner():
    sources = {7: wrong(SLIPS["missing call"][:2])}
    mistaken = {1: [REFERENCE.replace("math.sqrt(", "(")]}
    unaided, aided = Tests(), Tests()
    assert search(sources, REFERENCE, STUB, unaided).sources == {7: RIGHT}
    assert search(sources, REFERENCE, STUB, aided, mistaken=mistaken).sources == {7: RIGHT}
    assert aided.tried.index({7: RIGHT}) < unaided.tried.index({7: RIGHT})


def test_first_values_that_belong_before_a_loop_move_together():
    start = "        self.totals_ = []\n        so_far = self.start  # où l'on commence\n"
    loop = "        for v in values:\n"
    repair = repair_of((start + loop, loop + textwrap.indent(start, "    ")))
    assert repair.sources == {7: RIGHT}
    assert len(repair.slips) == 1


def test_a_repair_that_is_found_with_the_last_of_the_budget_counts():
    ample = Tests()
    repair_of(SLIPS["comparison"][:2], oracle=ample)
    assert repair_of(SLIPS["comparison"][:2], oracle=Tests(len(ample.tried))).sources == {7: RIGHT}


def test_right_code_costs_no_candidates():
    oracle = Tests()
    assert repair_of(oracle=oracle) is None
    assert oracle.tried == []


def test_nothing_is_reported_that_a_fresh_grading_does_not_confirm():
    class Stricter(Tests):
        def confirm(self, sources):
            return super().confirm(sources) - {2}

    assert repair_of(SLIPS["comparison"][:2], oracle=Stricter(60)) is None


def test_the_budget_is_kept_and_the_order_repeats():
    hopeless = ("math.sqrt(sum(squares) / n)", "len(str(squares)) % 7")
    first, second = Tests(25), Tests(25)
    repair_of(hopeless, oracle=first)
    repair_of(hopeless, oracle=second)
    assert len(first.tried) == 25
    assert first.tried == second.tried


def test_the_group_follows_the_change_and_not_the_names():
    slip = SLIPS["assignment"][:2]
    groups = [
        repair_of(*edits).slips[0].group
        for edits in ([slip], [slip, ("so_far", "t"), (" * ", "*")], [SLIPS["comparison"][:2]])
    ]
    assert groups[0] == groups[1] != groups[2]


@pytest.mark.parametrize(
    "other",
    [
        "def broken(:\n",
        "%time 1\nx = 1\n",
        "def deep():\n    return " + "1 + " * 900 + "1\n",
        "def long():\n" + "    a = 1\n" * 3000,
        "def chain(a):\n    if a: pass\n" + "    elif a: a = 1\n" * 200,
    ],
    ids=["unparsable", "magic", "deep", "long", "chain"],
)
def test_awkward_cells_are_left_alone(other):
    sources = {1: other, 2: "%time 1\n" + wrong(SLIPS["comparison"][:2])}
    repair = search(sources, REFERENCE, STUB, Tests())
    assert repair.sources == {1: other, 2: "%time 1\n" + RIGHT}
    assert [(slip.cell, slip.line) for slip in repair.slips] == [(2, 28)]


PASTED = [("class Tally", "class Adder"), ("weight", "factor"), ("totals_", "sums_")]
SENTENCES = [
    "Rename `Adder` to `Tally`.",
    "Rename `factor` to `weight`.",
    "Rename `sums_` to `totals_`.",
]


def test_pasted_code_is_told_what_to_rename():
    assert misnamed({0: wrong(*PASTED)}, REFERENCE, STUB) == SENTENCES
    repair = repair_of(*PASTED, SLIPS["comparison"][:2])
    assert repair.sources == {7: RIGHT}
    assert [slip.advice for slip in repair.slips] == [*SENTENCES, Advice.COMPARISON]


@pytest.mark.parametrize(
    "text",
    [
        RIGHT,
        wrong(("class Tally", "class Adder")) + "Tally = Adder\n",
        wrong(("class Tally", "class Base")) + "class Tally(Base):\n    pass\n",
        wrong(("def spread", "def deviation")) + "from helpers import *\n",
        wrong(("start=0)", "start=0, verbose=False)")),
        wrong(("self.weight", "self.factor")),
        wrong(
            ("self.totals_", "self._kept"),
            ("    def add_up", "    totals_ = property(lambda self: self._kept)\n    def add_up"),
        ),
    ],
)
def test_right_code_is_told_to_rename_nothing(text):
    assert misnamed({0: text}, REFERENCE, STUB) == []


def test_edits_of_edited_text_keep_their_effect():
    dice, original = random.Random(0), {0: "def f():\n    return 1\n"}
    statement = Program(original).statements[0]
    for _ in range(2000):
        changes, text = (), original
        for _ in range(4):
            start = dice.randint(0, len(text[0]))
            end = min(start + dice.choice([0, 0, 1, 4]), len(text[0]))
            splices = (Splice(0, start, end, "".join(dice.sample("XYZW", dice.randint(0, 3)))),)
            changes = extend(original, changes, Edit(0, "", statement, splices, start))
            text = apply(text, splices)
            assert mended(original, changes) == text
