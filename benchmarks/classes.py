"""Synthetic classes to time."""

import base64
import json
import random
from itertools import cycle, islice

from autograder.workers.start import Options, start_workers

from support import corpus, notebooks

EXPERIMENT = """import matplotlib.pyplot as plt
from sklearn.datasets import load_iris

X, y = load_iris().data[:100, :2], np.repeat([-1, 1], 50)
plt.plot(Adaline(eta=0.001).fit(X, y).losses_)
plt.show()"""


def make_class(assignment, size):
    """Distinct notebooks, by student. One in three has a mistake."""
    made = _neurons(size) if assignment.name == "neurons" else _from_variations(assignment, size)
    return ((f"synthetic-{number:04}", notebook) for number, notebook in enumerate(made))


def _neurons(size):
    """Independently written styles. Every other notebook has saved plots, and one in ten has an
    experiment of its own. Half of the slips are outside the catalogue, and none comes again before
    all have come. Endless loops are left out: they would cost the peers 30 s each."""
    rng, samples = random.Random(0), list(corpus.samples())
    rng.shuffle(samples)
    right = cycle(sample for sample in samples if not sample.exercise)
    listed = cycle(s for s in samples if s.mistakes and "never-ends" not in s.mistakes)
    unlisted = cycle(sample for sample in samples if sample.kind == "unlisted")
    turns = cycle([unlisted, right, right, listed, right, right])
    for number, sample in enumerate(map(next, islice(turns, size))):
        cells = {name: f"{text}\nATTEMPT = {number}" for name, text in sample.cells.items()}
        notebook = notebooks.answered(f"Synthetic answer {number}.", **cells)
        for cell in notebook["cells"] if number % 2 else ():
            if cell["id"].endswith("-experiment"):
                image = {"image/png": base64.b64encode(rng.randbytes(25_000)).decode()}
                cell["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": image}]
        if number % 10 == 1:
            notebook["cells"].append(notebooks.code_cell(EXPERIMENT) | {"id": "own-experiment"})
        yield notebook


def _from_variations(assignment, size):
    with start_workers(assignment, Options(), 1) as pool:
        made = pool.synthetic_class(size, wrong_one_in=3)
    return map(json.loads, made)
