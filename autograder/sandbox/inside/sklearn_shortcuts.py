"""Spares scikit-learn two checks that take a quarter of a small fit's time. No result changes.

No other module relies on its internals. A version that lacks these names is only slower.
"""

import sys
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import numpy as np


def install() -> None:
    """It does nothing unless scikit-learn is loaded already."""
    base = getattr(sys.modules.get("sklearn.base"), "BaseEstimator", None)
    if names := getattr(base, "_get_param_names", None):
        setattr(base, "_get_param_names", _once_for_each_init(names.__func__))  # noqa: B010
    validation = sys.modules.get("sklearn.utils.validation")
    if is_table := getattr(validation, "_nw_is_into_df_or_series", None):
        vars(validation)["_nw_is_into_df_or_series"] = lambda data: (
            type(data) is not np.ndarray and is_table(data)
        )


def _once_for_each_init(read_names: Callable[[Any], list[str]]) -> Any:
    @cache
    def names(kind: Hashable, init: object) -> list[str]:
        return read_names(kind)

    def copy_of_names(kind: Any) -> list[str]:
        return list(names(kind, kind.__init__))

    return classmethod(copy_of_names)
