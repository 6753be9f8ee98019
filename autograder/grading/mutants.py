"""Small automatic changes to the part of a solution that students write."""

import ast
from collections.abc import Iterator

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from autograder.replies import Mutant

# Bit operators only crash on floats, `is` on arrays is no plausible slip, and the two Variable
# operators need arguments.
_SKIPPED = ("Shift", "_Bit", "_Is", "_Invert", "Variable", "ExceptionReplacer")
_AUGMENTED = {"+=": ("-=", "="), "-=": ("+=", "="), "*=": ("/=", "="), "/=": ("*=", "=")}
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue, ast.Raise)


def mutants(source: str) -> list[Mutant]:
    lines, inside, graded = source.split("\n"), False, set()
    for number, line in enumerate(lines):
        inside = "BEGIN SOLUTION" in line or (inside and "END SOLUTION" not in line)
        graded |= {number} if inside else set()
    found = []
    for mutated in dict.fromkeys([*_by_operators(source), *_by_statements(source)]):
        pairs = enumerate(zip(lines, mutated.split("\n"), strict=False))
        for number, (old, new) in [(n, pair) for n, pair in pairs if pair[0] != pair[1]][:1]:
            if number in graded:
                found.append(Mutant(number + 1, f"{old.strip()} -> {new.strip()}", mutated))
    return sorted(found)


def _by_operators(source: str) -> Iterator[str]:
    nodes = list(ast_nodes(get_ast(source)))
    for name in sorted(plugins.operator_names()):
        if name.startswith("core/") and not any(part in name for part in _SKIPPED):
            operator = plugins.get_operator(name)()
            places = sum(len(list(operator.mutation_positions(node))) for node in nodes)
            yield from filter(None, (mutate_code(source, operator, n) for n in range(places)))


def _by_statements(source: str) -> Iterator[str]:
    """Cosmic Ray neither deletes a statement nor changes an augmented assignment."""
    lines = source.split("\n")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, _SIMPLE):
            first, last = node.lineno - 1, node.end_lineno
            text = "\n".join(lines[first:last])
            changed = [text.replace(old, new, 1) for old in _AUGMENTED for new in _AUGMENTED[old]]
            for replacement in (lines[first][: node.col_offset] + "pass", *changed):
                yield "\n".join([*lines[:first], replacement, *lines[last:]])
