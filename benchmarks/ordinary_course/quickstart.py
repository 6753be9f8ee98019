"""Answers to `problem1` of the course that `nbgrader quickstart` makes."""

from benchmarks.ordinary_course import ways

_GUARD = "if n < 1:\n    raise ValueError('n is too small')\n"
ANSWERS = {
    "squares": ways(
        "squares(n)",
        [
            _GUARD + "return [k * k for k in range(1, n + 1)]",
            _GUARD
            + "out = []\nwhile len(out) < n:\n    out.append((len(out) + 1) ** 2)\nreturn out",
        ],
        [
            _GUARD + "return [k * k for k in range(n)]",
            _GUARD + "return [k * 2 for k in range(1, n + 1)]",
            "return [k * k for k in range(1, n + 1)]",
        ],
    ),
    "sum_of_squares": ways(
        "sum_of_squares(n)",
        ["return sum(squares(n))", "total = 0\nfor s in squares(n):\n    total += s\nreturn total"],
        ["return n * (n + 1) * (2 * n + 1) // 6", "print(sum(squares(n)))"],
    ),
    "sum_of_squares_equation": (["$1 + 4 + \\dots + n^2$"], []),
    "sum_of_squares_application": (["print('Cannonballs in a pile:', sum_of_squares(5))"], []),
}
