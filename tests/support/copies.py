"""Disguises that a student might put on a copy. Each includes those before it."""

import ast
import builtins
import re

DISGUISES = ("verbatim", "renamed", "rewritten")
_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_FILLERS = ("unused{} = 0", "print('step', {})", "assert {} >= 0", "note{} = []")


def disguised(source, disguise, rng):
    """`renamed` changes every variable and private helper, the layout and the comments.
    `rewritten` also reorders methods, turns expressions round, moves a part of one statement in
    five into a new variable, and adds a useless statement for one in five."""
    if disguise == "verbatim":
        return source
    tree = ast.parse(re.sub(r"(?m)^\s*[%!].*", "", source))
    _rename(tree, rng)
    if disguise == "rewritten":
        tree = ast.fix_missing_locations(_Rewriter(rng).visit(tree))
    return ast.unparse(tree)


def _rename(tree, rng):
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)} - {"self", *dir(builtins)}
    own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef) and re.match("_[a-z]", n.name)}
    names = {name: f"v{rng.randrange(10**6)}" for name in sorted(own)}
    for node in nodes:
        for field in ("id", "arg", "name", "attr"):
            name = getattr(node, field, None)
            is_public = field == "attr" and not str(name).startswith("_")
            if name in names and not is_public and not isinstance(node, ast.keyword):
                setattr(node, field, names[name])
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body[0].value.value = "My own work."


class _Rewriter(ast.NodeTransformer):
    def __init__(self, rng):
        self.rng = rng

    def visit_ClassDef(self, node):
        node.body = [self.visit(child) for child in node.body]
        self.rng.shuffle(node.body)
        return node

    def visit_AugAssign(self, node):
        return ast.Assign([node.target], ast.BinOp(node.target, node.op, self.visit(node.value)))

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Mult) and self.rng.random() < 0.5:
            node.left, node.right = node.right, node.left
        return node

    def visit_Compare(self, node):
        if len(node.ops) > 1 or type(node.ops[0]) not in _MIRRORED:
            return node
        return ast.Compare(node.comparators[0], [_MIRRORED[type(node.ops[0])]()], [node.left])

    def generic_visit(self, node):
        super().generic_visit(node)
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            node.body = [new for statement in node.body for new in self._padded(statement)]
        return node

    def _padded(self, statement):
        number, value = self.rng.randrange(1000), getattr(statement, "value", None)
        if self.rng.random() < 0.2:
            yield ast.parse(self.rng.choice(_FILLERS).format(number)).body[0]
        if isinstance(value, ast.BinOp | ast.Call) and self.rng.random() < 0.2:
            name = ast.Name(f"part{number}")
            if isinstance(value, ast.BinOp):
                yield ast.Assign([name], value.right)
                value.right = name
            elif value.args and not isinstance(value.args[0], ast.Starred):
                yield ast.Assign([name], value.args[0])
                value.args[0] = name
        yield statement
