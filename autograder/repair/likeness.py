"""How a student's function resembles the reference: in its variables, and in its wording."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise

from autograder.repair.edits import PUNCTUATION
from autograder.repair.program import OPERATORS, Function, Program, Statement, Term, tokens

Words = frozenset[str]

_FILLER = PUNCTUATION | {"np", "numpy", "math", "self", "float", "asarray", "array", "strict"}
_SYNONYMS = {"dot": "@", "matmul": "@", "square": "**", "amax": "max", "amin": "min"}
_SYNONYMS |= {"absolute": "abs", "average": "mean", "RandomState": "default_rng"}
_SYNONYMS |= {"Pipeline": "make_pipeline", "transpose": "T"}
_SYNONYMS |= {"column_stack": "hstack", "c_": "hstack"}
_LENGTH = re.compile(r"(\w+)\.shape\[0\]")
_UPDATE = re.compile(r"^(\S+) = \1 ([-+*/]) ")
_NEGATIVE = re.compile(r"([(\[,=] ?)-(?=\d)")
_WHOLE = re.compile(r"(?<=\d)\.0*(?!\d)")
_LEAST_LIKENESS = 0.2


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """The tokens that carry meaning, with one spelling for each."""
    if ".shape" in text:
        text = _LENGTH.sub(r"len(\1)", text)
    if "-" in text:
        text = _NEGATIVE.sub(r"\1minus", text)
    text = _WHOLE.sub("", _UPDATE.sub(r"\1 \2= ", text)).replace("'", '"')
    return tuple([_SYNONYMS.get(token, token) for token in tokens(text) if token not in _FILLER])


def phrases(sequence: Iterable[str]) -> set[object]:
    """Each word, and each pair of neighbours."""
    sequence = list(sequence)
    return {*sequence, *pairwise(sequence)}


def overlap(first: Words, second: Words) -> float:
    shared = len(first & second)
    return shared and shared / (len(first) + len(second) - shared)


def role(term: Term, names: Mapping[str, str]) -> str:
    """What a value is used for."""
    parent, statement = term.parent, term.statement
    if not parent:
        target = statement.roots[0]
        if target is not term:
            return f"set {names.get(target.variable, target.variable)}"
        return f"{type(statement.node).__name__} {statement.loops * statement.is_loop}"
    node, index = parent.node, parent.parts.index(term)
    if isinstance(node, ast.Call):
        keyword = next((item.arg for item in node.keywords if item.value is term.node), None)
        if parent.callee in ("float", "int", "asarray", "array"):
            return role(parent, names)
        return f"keyword {keyword}" if keyword else f"{words(parent.callee)} {index}"
    if isinstance(node, ast.Dict):
        return f"key {words(parent.parts[index - len(node.values)].text)}"
    if isinstance(node, ast.Tuple):
        return f"{role(parent, names)} {index}"
    if isinstance(node, ast.BinOp):
        return f"~{OPERATORS[type(node.op)][0]} {index}"
    return f"~{type(node).__name__} {index}"


class Flow:
    """What each value in a program is made from, whatever its local variables are called."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._made_of: dict[tuple[Function, str], Words] = {}
        self._terms: dict[Term, Words] = {}
        self._signatures: dict[tuple[Function, str], Words] = {}

    def made_of(self, term: Term) -> Words:
        if term not in self._terms:
            self._terms[term] = self._expand(term.statement.function, words(term.text))
        return self._terms[term]

    def of_statement(self, statement: Statement) -> Words:
        return self._expand(statement.function, words(statement.head))

    def _expand(self, function: Function, found: Iterable[str]) -> Words:
        result: set[str] = set()
        seen, waiting = set(), list(found)
        for word in waiting:
            if word in seen:
                continue
            seen.add(word)
            if word in function.definitions and word not in function.parameters:
                for value, _ in function.definitions[word][:3]:
                    waiting += words(value.text)
            else:
                result.add(word)
        return frozenset(result)

    def signature(self, function: Function, name: str) -> Words:
        """How a variable is set and used."""
        if (function, name) not in self._signatures:
            found: set[str] = set()
            for scope in self.program.holders(function, name):
                for value, is_plain in scope.definitions.get(name, ()):
                    kind = type(value.statement.node).__name__
                    found |= self.made_of(value) | {f"{kind} {is_plain}"}
                    found |= {f"from {w}" for w in words(value.text) if w not in scope.locals}
                for term in self._uses[scope].get(name, ()):
                    found.add(f"as {role(term, {})}")
                    found.add(f"method {getattr(term.parent and term.parent.node, 'attr', '')}")
                    found |= {f"into {w}" for w in term.statement.writes if "." in w}
            self._signatures[function, name] = frozenset(found - {"method "})
        return self._signatures[function, name]

    @cached_property
    def _uses(self) -> dict[Function, dict[str, list[Term]]]:
        uses: dict[Function, dict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
        for statement in self.program.statements:
            for term in statement.terms:
                if term.variable and term.is_read:
                    uses[statement.function][term.variable].append(term)
        return uses


class Likeness:
    """One function of the student's, beside the parts of the reference that do its work."""

    def __init__(self, function: Function, own: Flow, reference: Flow, stub: str) -> None:
        self.function, self.own, self.reference, self.stub = function, own, reference, stub
        program, model = own.program, reference.program
        self.twin = next((f for f in model.functions if f.name == function.name), None)
        callers = [f for f in program.functions if function in program.reach(f)]
        wanted = {function.name} if self.twin else {caller.name for caller in callers}
        self.models = [f for f in model.functions if f.name in wanted] or model.functions
        # The student may have written out what the reference leaves to another of their functions.
        called = {f.name for f in program.reach(function) if f.name in stub}
        helpers = (f for start in self.models for f in model.reach(start) if f.name not in called)
        self.models = list(dict.fromkeys([*self.models, *helpers]))
        self.names = {other: self._match(other) for other in self.models}
        """For each function of the reference, the student's names for its variables."""
        self.wording: dict[Statement, set[object]] = {}
        for other, names in self.names.items():
            plain = {
                old.removeprefix("self."): new.removeprefix("self.") for old, new in names.items()
            }
            for statement in other.statements:
                self.wording[statement] = phrases(plain.get(w, w) for w in words(statement.head))
        self._alignments: dict[Statement, dict[Statement, float]] = {}
        self._wanted: dict[Statement, dict[object, float]] = {}
        self.expected: set[object] = set().union(*self.wording.values())
        near = {
            f for caller in ([function] if self.twin else callers) for f in program.reach(caller)
        }
        near = {f for f in near if f is function or f.name not in stub or not self.twin}
        present = (phrases(words(s.head)) for f in near for s in f.statements)
        self.missing = self.expected.difference(*present)

    def alignment(self, statement: Statement) -> dict[Statement, float]:
        """How much each statement of the reference resembles one of the student's, from 0 to 1."""
        if statement not in self._alignments:
            wording, made_of = frozenset(words(statement.head)), self.own.of_statement(statement)
            found = self._alignments[statement] = {}
            for model, (other_wording, other_made_of, writes) in self._outlines.items():
                same = bool(writes & statement.writes) or (
                    not writes and type(model.node) is type(statement.node)
                )
                shared = overlap(wording, other_wording) + overlap(made_of, other_made_of)
                found[model] = min(0.45 * shared + 0.3 * same, 1.0)
        return self._alignments[statement]

    @cached_property
    def _outlines(self) -> dict[Statement, tuple[Words, Words, set[str]]]:
        return {
            model: (
                frozenset(word for word in wording if isinstance(word, str)),
                self.reference.of_statement(model),
                {self.names[model.function].get(name, name) for name in model.writes},
            )
            for model, wording in self.wording.items()
        }

    def wanted(self, statement: Statement) -> dict[object, float]:
        """For each phrase of the reference, how much it seems to belong in a statement."""
        if statement not in self._wanted:
            found = self._wanted[statement] = {}
            for model, weight in sorted(
                self.alignment(statement).items(), key=lambda pair: pair[1]
            ):
                found.update(dict.fromkeys(self.wording[model], weight))
        return self._wanted[statement]

    def _match(self, other: Function) -> dict[str, str]:
        function, program = self.function, self.own.program
        names = {name: name for name in other.parameters if name in function.locals}
        if other is self.twin:
            names = dict(zip(other.parameters, function.parameters, strict=False)) | names
        attributes = self.reference.program.attributes
        names |= {name: name for name in attributes if name in self.stub}
        names |= {name: copy for name, copy in _working_copies(function).items() if name in names}
        pairs = [
            (
                overlap(self.reference.signature(other, old), self.own.signature(function, new))
                + 0.3 * (old == new),
                old,
                new,
            )
            for olds, news in ((other.locals, function.locals), (attributes, program.attributes))
            for old in olds
            if old not in names
            for new in news
        ]
        for likeness, old, new in sorted(pairs, reverse=True):
            if likeness >= _LEAST_LIKENESS and old not in names and new not in names.values():
                names[old] = new
        return names


def _working_copies(function: Function) -> dict[str, str]:
    """The local variables that a loop changes, by the attributes in which they are then kept."""
    changed = {name for each in function.statements if each.loops for name in each.writes}
    return {
        name: value.variable
        for name, values in function.definitions.items()
        for value, is_plain in values
        if "." in name and is_plain and value.variable in changed & {*function.locals}
    }
