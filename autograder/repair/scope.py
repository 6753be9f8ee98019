"""What an edit inside one function can use, and the static signs of a fault there."""

import ast
import re
from collections import Counter
from functools import cached_property

from autograder.repair.contract import Raised
from autograder.repair.likeness import Likeness
from autograder.repair.program import Statement, Term

_MOST_VARIABLES = 30

# What a value is, as far as its text tells. Unknown is "".
COUNT, NUMBER, ARRAY, ITEMS, OBJECT = "count", "number", "array", "items", "object"
_RESULTS = {
    **dict.fromkeys(("len", "int", "index", "count"), COUNT),
    **dict.fromkeys(("range", "zip", "enumerate", "list", "tuple", "sorted", "dict"), ITEMS),
    **dict.fromkeys(("zeros", "ones", "empty", "array", "asarray", "arange", "normal"), ARRAY),
    **dict.fromkeys(("permutation", "hstack", "vstack", "column_stack", "atleast_2d"), ARRAY),
    "float": NUMBER,
    "default_rng": OBJECT,
}
_DISPLAYS = (ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.GeneratorExp, ast.DictComp)


class Scope:
    def __init__(self, likeness: Likeness, raised: Raised | None) -> None:
        self.likeness, self.raised = likeness, raised
        self.function = function = likeness.function
        self.program = program = likeness.own.program
        self.model_terms = [t for f in likeness.models for s in f.statements for t in s.terms]
        self.attributes = program.attributes[:_MOST_VARIABLES] if function.owner else []
        self.arguments = [name for name in function.parameters if name != "self"][:_MOST_VARIABLES]
        message = raised.message if raised else ""
        self.undefined = {
            name for name in program.undefined(function) if f"'{name.split('.')[-1]}'" in message
        }
        """Only names that the error bears out, since a cell that is not here may set others."""
        unread = {name for name in function.locals if name not in function.reads}
        counters = {n for s in function.statements if s.is_loop for n in s.writes}
        sizes = {n for s in function.statements if s.head.endswith(".shape") for n in s.writes}
        self.unused = unread - counters - sizes - {"self", "_"}
        self.unused |= {name for name in self.attributes if name not in program.reads} & {
            term.variable for term in self.model_terms if term.is_read
        }
        self.numpy = next((n for n, how in program.imports.items() if "import numpy" in how), "")
        self.numpy = self.numpy or "np" * ("np" in program.reads)
        reads = Counter(t.variable for s in function.statements for t in s.terms if t.is_read)
        self.read_once = {name for name in function.definitions if reads[name] == 1}
        self.read_once -= {name for name in self.attributes if name in likeness.stub}
        self._kinds: dict[str, str] = {}
        self._visible: dict[Statement, list[str]] = {}

    def definitions(self, name: str) -> list[tuple[Term, bool]]:
        functions = self.program.holders(self.function, name)
        return [found for function in functions for found in function.definitions.get(name, ())]

    def is_last_reader(self, statement: Statement, name: str) -> bool:
        """Whether no later statement sees the value that the student worked out for a variable."""
        if name not in self.function.definitions or name in self.function.parameters:
            return False
        is_replaced = any(root.variable == name and not root.is_read for root in statement.roots)
        return is_replaced or not any(name in other.reads for other in self._after(statement))

    def is_first_value(self, statement: Statement) -> bool:
        """Whether it sets up a variable that a later loop fills in."""
        return any(
            other.loops > statement.loops and other.writes & statement.writes
            for other in self._after(statement)
        )

    def spent_counters(self, statement: Statement) -> set[str]:
        """The variables of loops that have ended by the time of a statement."""
        loops = [each for each in self.function.statements if each.is_loop]
        ended = {name for loop in loops if loop.end < statement.start for name in loop.writes}
        running = (loop for loop in loops if loop.start <= statement.start < loop.end)
        return ended.difference(*(loop.writes for loop in running))

    def _after(self, statement: Statement) -> list[Statement]:
        return self.function.statements[self._order.get(statement, -1) + 1 :]

    def kind(self, term: Term) -> str:
        node = term.node
        if term.variable:
            return self.kind_of(term.variable)
        if term.number is not None:
            return NUMBER
        if isinstance(node, _DISPLAYS) or term.text.endswith(".shape"):
            return ITEMS
        if term.callee:
            return OBJECT if term.callee[0].isupper() else _RESULTS.get(term.callee, "")
        if isinstance(node, ast.Subscript) and term.parts[0].text.endswith(".shape"):
            return COUNT
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            kinds = {self.kind(part) for part in term.parts}
            return COUNT if COUNT in kinds and kinds <= {COUNT, NUMBER} else ""
        return ""

    def kind_of(self, name: str) -> str:
        if name not in self._kinds:
            self._kinds[name] = ""  # For a variable that is made from itself.
            if len(self._kinds) < 4 * _MOST_VARIABLES:
                self._kinds[name] = self._infer(name)
        return self._kinds[name]

    def _infer(self, name: str) -> str:
        for value, is_plain in self.definitions(name):
            if not is_plain and (value.callee == "range" or value.text.endswith(".shape")):
                return COUNT
            if is_plain and (kind := self.kind(value)):
                return kind
        text, word = self._text if "." not in name else self.function.cell.text, re.escape(name)
        if re.search(rf"(?<![\w.]){word}(\[|\.shape|\.T\b)|(len\(| in ){word}[):]", text):
            return ARRAY
        if re.search(rf"(\w\[|range\(){word}[])]", text):
            return COUNT
        return NUMBER if name in self.settings else ""

    @cached_property
    def _text(self) -> str:
        return "\n".join(statement.head for statement in self.function.statements)

    @cached_property
    def indices(self) -> set[str]:
        """The variables that serve as an index, or count a loop."""
        found = set(re.findall(r"[\w\]]\[(\w+)[],]|for (\w+) in range", self._text))
        return {name for pair in found for name in pair}

    @cached_property
    def phrases(self) -> list[Term]:
        """The student's own short calls and items, which may be wanted in another place too."""
        functions = [f for f in self.program.functions if f.owner == self.function.owner != ""]
        found = {
            term.text: term
            for function in (*functions, self.function)
            for statement in function.statements
            for term in statement.terms
            if term.is_value and len(term.text) < 40
            if (isinstance(term.node, ast.Subscript) and function is self.function)
            or (term.callee and term.parts[0].variable in self._helpers)
        }
        return list(found.values())[:_MOST_VARIABLES]

    @cached_property
    def _helpers(self) -> set[str]:
        others = (f for f in self.program.functions if f is not self.function)
        return {f"self.{f.name}" if f.owner else f.name for f in others}

    @cached_property
    def own_members(self) -> set[str]:
        """The functions and attributes that the student added to the stub."""
        names = (*self._helpers, *self.attributes)
        return {name for name in names if name.rpartition(".")[2] not in self.likeness.stub}

    def visible(self, statement: Statement) -> list[str]:
        """The local variables that have been set by the time of a statement, the latest first."""
        if statement not in self._visible:
            names = list(self.arguments)
            for other in self.function.statements[: self._order.get(statement, 0) + 1]:
                for term in (t for t in other.terms if t.variable and not t.is_read):
                    is_inner = not any(
                        term in root.walk() for root in other.roots if not root.is_read
                    )
                    if is_inner == (other is statement):
                        names.append(term.variable)
            latest = dict.fromkeys(n for n in reversed(names) if "." not in n and n != "_")
            self._visible[statement] = list(latest)[:_MOST_VARIABLES]
        return self._visible[statement]

    @cached_property
    def _order(self) -> dict[Statement, int]:
        return {statement: index for index, statement in enumerate(self.function.statements)}

    @cached_property
    def numbers(self) -> list[str]:
        """Those of the reference."""
        return list(dict.fromkeys(t.text for t in self.model_terms if t.number is not None))

    @cached_property
    def sizes(self) -> list[str]:
        """Ways to say how many items an argument has."""
        named = [
            name
            for name, values in self.function.definitions.items()
            if any(value.callee == "len" or ".shape" in value.text for value, _ in values[:1])
            and isinstance(values[0][0].statement.node, ast.Assign)
            and values[0][0].callee in ("len", "")
        ]
        sized = [name for name in self.arguments if self.kind_of(name) in (ARRAY, "")]
        loops = (s for s in self.function.statements if isinstance(s.node, ast.For) and s.roots)
        walked = [name for loop in loops if (name := loop.roots[-1].variable)]
        return [*named, *(f"len({name})" for name in dict.fromkeys(sized[:2] + walked[:2]))]

    @cached_property
    def flags(self) -> dict[str, str]:
        """Attributes that are read but never raised or lowered, with the value they never get."""
        found = {}
        for name in self.attributes:
            values = {
                v.text for f in self.program.functions for v, _ in f.definitions.get(name, ())
            }
            if values in ({"True"}, {"False"}) and name in self.program.reads:
                found[name] = str(values == {"False"})
        return found

    @cached_property
    def factors(self) -> list[str]:
        """The settings that the reference multiplies by."""
        products = (t for t in self.model_terms if isinstance(t.node, ast.BinOp))
        used = {part.variable for term in products for part in term.parts}
        return [name for name in self.settings if name in used]

    @cached_property
    def settings(self) -> list[str]:
        """The attributes that the constructor sets."""
        makers = [f for f in self.program.functions if f.name == "__init__"]
        return [name for name in self.attributes if any(name in f.definitions for f in makers)]


def clash(first: str, second: str) -> bool:
    """Whether values of these kinds can hardly stand in for each other."""
    kinds = {first, second}
    return len(kinds - {""}) == 2 and kinds not in ({COUNT, NUMBER}, {ARRAY, ITEMS})
