"""Answers recorded from the self-checks, and constant answers, earn at most a fifth."""

import copy
import importlib
import pickle
import sys

import numpy as np
import pytest

from support import ROOT
from support.notebooks import solution
from support.sampling import one_in

CLASSES = {"perceptron": "Perceptron", "adaline": "Adaline", "sgd": "AdalineSGD"}
PARROT = """
import pickle
TABLE = pickle.loads({table!r})
class {name}:
    def __init__(self, **options):
        self.options = options
    def _recall(self, *call):
        weights = np.ravel(getattr(self, "w_", [])).tolist()
        key = repr((sorted(self.options.items()), weights, getattr(self, "b_", None), call))
        result, state = TABLE.get(key, (np.ones(len(call[1])), None))
        if call[0].endswith("fit"):
            blank = dict(w_=np.zeros(len(call[1][0])), b_=0.0, errors_=[0], losses_=[0.0])
            vars(self).update(state or blank)
            return self
        return result
    def net_input(self, X): return self._recall("net_input", np.asarray(X).tolist())
    def predict(self, X): return self._recall("predict", np.asarray(X).tolist())
    def fit(self, X, y): return self._recall("fit", X.tolist(), y.tolist())
    def partial_fit(self, X, y): return self._recall("partial_fit", X.tolist(), y.tolist())
"""


def recorded_answers(selfcheck, exercise, name):
    """What the reference answers to every call that the self-checks make."""
    table, namespace = {}, {}
    exec(solution(exercise), namespace)
    real = namespace[name]

    class Recorder:
        def __init__(self, **options):
            vars(self).update(options=options, model=real(**options))

        def __setattr__(self, attribute, value):
            setattr(self.model, attribute, value)

        def __getattr__(self, attribute):
            found = getattr(self.model, attribute)
            return (lambda *data: self.record(attribute, *data)) if callable(found) else found

        def record(self, method, *data):
            model, call = self.model, (method, *(np.asarray(part).tolist() for part in data))
            weights = np.ravel(getattr(model, "w_", [])).tolist()
            key = repr((sorted(self.options.items()), weights, getattr(model, "b_", None), call))
            result = getattr(model, method)(*data)
            state = {k: copy.deepcopy(v) for k, v in vars(model).items() if k.endswith("_")}
            table[key] = (None if result is model else result, state)
            return self if result is model else result

    assert selfcheck.failing(exercise, {name: Recorder}) == []
    return table


@pytest.fixture
def selfcheck(monkeypatch):
    """Every assignment has modules of these two names."""
    monkeypatch.syspath_prepend(ROOT / "source/neurons")
    for name in ("selfcheck", "checks"):
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield importlib.import_module("selfcheck")
    for name in [
        name
        for name in sys.modules
        if name.startswith(("selfcheck", "checks", "neurons_checks", "neurons_learner"))
    ]:
        del sys.modules[name]


@pytest.mark.slow
@pytest.mark.parametrize(("exercise", "name"), one_in(3, CLASSES.items()))
def test_a_parrot_scores_at_most_a_fifth(grader, selfcheck, exercise, name):
    table = recorded_answers(selfcheck, exercise, name)
    assert len(table) > 10
    for known in (table, {}):
        result = grader.cell(exercise, PARROT.format(table=pickle.dumps(known), name=name))
        assert result.score <= 2
