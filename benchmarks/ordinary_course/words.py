"""Plain Python: counting words, searching a sorted list, and a small class."""

from benchmarks.ordinary_course import solution, ways
from support.ordinary import answer, by_hand, cell, check, given

_WORDS = "the cat and a dog sat on mat while rain fell over quiet town".split()  # noqa: SIM905
FILES = {"story.txt": " ".join(_WORDS[n * n % len(_WORDS)] for n in range(5000)).encode()}
_COUNT = "counts = {}\nfor word in text.lower().split():\n    counts[word] = counts.get(word, 0) + 1\nreturn counts"  # noqa: E501
_TOP = "return sorted(counts, key=lambda word: (-counts[word], word))[:k]"
_FIND = """low, high = 0, len(items) - 1
while low <= high:
    middle = (low + high) // 2
    if items[middle] == wanted:
        return middle
    if items[middle] < wanted:
        low = middle + 1
    else:
        high = middle - 1
return -1"""
_HISTORY = """class History:
    def __init__(self, size):
        self.size, self.items = size, []

    def add(self, item):
        self.items.append(item)
        if len(self.items) > self.size:
            self.items.pop(0)
"""
CELLS = [
    cell("# Words\nCount, rank and find the words of `story.txt`.", "markdown"),
    given("load", "with open('story.txt') as file:\n    story = file.read()"),
    answer("count", solution("count_words(text)", _COUNT)),
    cell("count_words('to be or not to be')"),
    check(
        "counts",
        2,
        "# Words are counted, whatever their case\nassert count_words('a b a') == {'a': 2, 'b': 1}",
        "assert count_words('A a') == {'a': 2}\nassert sum(count_words(story).values()) == 5000",
    ),
    answer("top", solution("top_words(counts, k)", _TOP)),
    check(
        "ranks",
        2,
        "# The commonest come first, and ties go by the alphabet\n"
        "assert top_words({'a': 1, 'b': 3}, 1) == ['b']",
        "assert top_words({'z': 2, 'y': 2, 'x': 1}, 2) == ['y', 'z']",
    ),
    answer("find", solution("find(items, wanted)", _FIND)),
    check(
        "finds",
        3,
        "# A point for each length of list that is searched rightly\nscore = 0\n"
        "for size in (1, 2, 101):\n    items = list(range(0, 2 * size, 2))\n"
        "    score += [find(items, x) for x in [*items, -1]] == [*range(size), -1]\nscore",
    ),
    answer("history", f"### BEGIN SOLUTION\n{_HISTORY}### END SOLUTION"),
    check(
        "keeps",
        2,
        "# Only the newest items stay\nh = History(2)\nfor x in 'abc':\n    h.add(x)\n"
        "assert list(h.items) == ['b', 'c']",
        "assert list(History(3).items) == []",
    ),
    cell("Why does `find` need a sorted list?", "markdown"),
    by_hand("why", 1, "It discards half of the list by one comparison."),
]
ANSWERS = {
    "count": ways(
        "count_words(text)",
        [_COUNT, "from collections import Counter\nreturn Counter(text.lower().split())"],
        [_COUNT.replace(".lower()", ""), _COUNT.replace("word, 0", "word, 1")],
    ),
    "top": ways(
        "top_words(counts, k)",
        [_TOP, "return sorted(sorted(counts), key=counts.get, reverse=True)[:k]"],
        [
            _TOP.replace("-counts", "counts"),
            _TOP.replace("[:k]", "[:k + 1]"),
            "return sorted(count",
        ],
    ),
    "find": ways(
        "find(items, wanted)",
        [_FIND, "return items.index(wanted) if wanted in items else -1"],
        [_FIND.replace("<= high", "< high"), _FIND.replace("return -1", "return None")],
    ),
    "history": (
        [_HISTORY],
        [_HISTORY.replace("pop(0)", "pop()"), _HISTORY.replace("> self", ">= self")],
    ),
    "why": (["Each step throws half away.", "Otherwise the middle tells nothing."], []),
}
