"""The shortcuts take effect on the installed scikit-learn, and change no result."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn import base
from sklearn.linear_model import Perceptron
from sklearn.utils import validation

from autograder.sandbox.inside import sklearn_shortcuts

X, Y = np.array([[0.0, 1], [1, 0], [2, 1], [0, 3]]), [0, 1, 1, 0]


@pytest.fixture
def install(monkeypatch):
    """If a name is gone, mend autograder/sandbox/inside/sklearn_shortcuts.py."""
    for owner, name in (
        (base.BaseEstimator, "_get_param_names"),
        (validation, "_nw_is_into_df_or_series"),
    ):
        monkeypatch.setattr(owner, name, vars(owner)[name])
    return sklearn_shortcuts.install


def test_arrays_and_tables_are_fitted_as_before(install):
    def fitted():
        table = pd.DataFrame(X, columns=["a", "b"], index=[3, 2, 1, 0])
        models = [base.clone(Perceptron(eta0=0.5)).fit(rows, Y) for rows in (X, table)]
        return [repr(vars(model) | {"_loss_function_": None}) for model in models]

    before = fitted()
    install()
    assert fitted() == before
    assert validation._nw_is_into_df_or_series(pd.Series([1]))


def test_a_signature_is_read_once_until_its_class_changes(install, monkeypatch):
    class Own(base.BaseEstimator):
        def __init__(self, a=1):
            self.a = a

    install()
    read, signature = [], inspect.signature
    monkeypatch.setattr(inspect, "signature", lambda f: read.append(f) or signature(f))
    assert Own().get_params() == Own().get_params() == {"a": 1}
    assert len(read) == 1
    Own.__init__ = lambda self, b=2: setattr(self, "b", b)
    assert Own().get_params() == {"b": 2}
