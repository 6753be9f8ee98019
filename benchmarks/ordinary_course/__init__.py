"""Three ordinary assignments, and synthetic classes for them.

Each module has the `CELLS` of its source notebook, its data `FILES`, and `ANSWERS`: for each answer
cell, the right and the wrong ways in which a student may fill it.
"""

import copy
import random

from support import ordinary


def synthetic_class(handout, answers, size, seed=0):
    """Students differ in skill. Some skip an answer, or add an experiment of their own."""
    chance = random.Random(seed)
    for number in range(size):
        skill, chosen = chance.uniform(0.5, 1), {}
        for name, (right, wrong) in answers.items():
            if chance.random() > 0.05:
                code = chance.choice(right if chance.random() < skill or not wrong else wrong)
                chosen[name] = f"{code}\n# Draft {chance.randrange(10**6)}"
        notebook = ordinary.answered(copy.deepcopy(handout), **chosen)
        if chance.random() < 0.3:
            notebook["cells"].append(ordinary.cell(f"print([n * n for n in range({number})])"))
        yield f"synthetic-{number:04}", notebook


def solution(signature, body):
    lines = ["### BEGIN SOLUTION", *body.split("\n"), "### END SOLUTION"]
    return function(signature, "\n".join(lines))


def function(signature, body):
    return "\n    ".join([f"def {signature}:", *body.split("\n")])


def ways(signature, right, wrong):
    return tuple([function(signature, body) for body in bodies] for bodies in (right, wrong))
