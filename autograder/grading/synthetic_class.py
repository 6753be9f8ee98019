"""Makes a synthetic class's work from the reference and its variations. It runs in a worker."""

import copy
import json
import random
import re

from autograder.diagnosis.catalogue import Catalogue
from autograder.diagnosis.variations import Convention, Mistake
from autograder.grading.grader import Grader

_MARKER = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.M)


def notebooks(grader: Grader, count: int, wrong_one_in: int = 2) -> list[bytes]:
    """The first is right, the second wrong and the third blank. The rest vary."""
    rng, made = random.Random(0), []
    for number in range(count):
        document = copy.deepcopy(grader.handout.document)
        slips = rng.choice(list(grader.catalogues)) if number % wrong_one_in == 1 else None
        for cell in document["cells"] if number != 2 else ():
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in grader.catalogues:
                cell["source"] = _answer(grader.catalogues[name], name == slips, rng)
            elif name in grader.handout.written:
                cell["source"] = f"A synthetic answer, from synthetic student {number + 1}."
        made.append(json.dumps(document, indent=1).encode())
    return made


def _answer(catalogue: Catalogue, wrong: bool, rng: random.Random) -> str:
    examples = catalogue.examples
    chosen = [
        rng.choice(examples[v])
        for v in examples
        if isinstance(v, Convention) and rng.random() < 0.3
    ]
    if wrong:
        mistakes = [v for v in examples if isinstance(v, Mistake) and not v.on_timeout]
        # As in a real class, a few mistakes are far more common than the rest.
        random.Random(1).shuffle(mistakes)
        weights = [1 / rank for rank in range(1, len(mistakes) + 1)]
        chosen = [examples[rng.choices(mistakes, weights)[0]][0]]
    return _MARKER.sub("", catalogue.text(chosen) or catalogue.source)
