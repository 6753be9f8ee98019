"""Writes a syntax tree out as code, one statement a line, with every expression in brackets.

Equal trees give equal text, whatever their layout, quotes and comments, and a bracketed expression
occurs in that text only where it is a node. So finding and replacing subtrees takes no more than a
string search, which matters because grading makes thousands of variants.
"""

import ast

OPEN, CLOSE = "\x01", "\x02"
"""Strings are written with escapes, so these occur nowhere else."""
_OPEN_OPERATION, _CLOSE_OPERATION = "\x03", "\x04"
# These keep real parentheses, so that a replacement never changes what binds to what.
_OPERATIONS = (ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Lambda, ast.Await)
_WHOLE = (ast.Name, ast.Constant, ast.JoinedStr, ast.TemplateStr, ast.pattern)


def bracketed(tree: ast.AST) -> str:
    """It uses the tree up."""
    text = ast.unparse(_marked(tree))
    text = text.replace(f"{OPEN}(", OPEN).replace(f", {CLOSE})", CLOSE)
    return text.replace(_OPEN_OPERATION, OPEN).replace(f", {_CLOSE_OPERATION})", f"){CLOSE}")


def as_code(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def expression_at(text: str, start: int) -> str:
    """With its brackets. Empty if none starts there."""
    if not text.startswith(OPEN, start):
        return ""
    end = text.index(CLOSE, start) + 1
    while text.count(OPEN, start, end) > text.count(CLOSE, start, end):
        end = text.index(CLOSE, end) + 1
    return text[start:end]


def _marked(node: ast.AST, is_owner: bool = False) -> ast.AST:
    """Each value becomes a call `OPEN(value, CLOSE)`. What is assigned to is not a value."""
    for field in () if isinstance(node, _WHOLE) else node._fields:
        child = getattr(node, field, None)
        if isinstance(child, list):
            child[:] = [_marked(each) if isinstance(each, ast.AST) else each for each in child]
        elif isinstance(child, ast.AST) and child._fields:
            setattr(node, field, _marked(child, isinstance(node, ast.Attribute)))
    if not isinstance(node, ast.expr) or not _is_value(node):
        return node
    is_int = isinstance(node, ast.Constant) and isinstance(node.value, int)
    keeps = isinstance(node, _OPERATIONS) or (is_owner and is_int)
    start, end = (_OPEN_OPERATION, _CLOSE_OPERATION) if keeps else (OPEN, CLOSE)
    return ast.Call(ast.Name(start), [node, ast.Name(end)])


def _is_value(node: ast.expr) -> bool:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    if isinstance(node, ast.Starred) or any(isinstance(part, ast.Slice) for part in parts):
        return False
    return not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
