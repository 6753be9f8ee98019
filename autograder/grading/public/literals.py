"""Values as Python source, which gives them back under other versions of NumPy and pandas too."""

import datetime
import math
from pathlib import PurePath
from typing import Any

import numpy as np
lazy import pandas as pd

from autograder.harness.proxy import Remote
from autograder.sandbox.values.frames import is_from_pandas

IMPORTS = {
    "datetime.": "import datetime",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
}
"""By the start of the literals that need them."""


class NoLiteral(Exception):
    """It holds the name of the type."""


def literal(value: Any) -> str:
    if type(value) is Remote:
        return "Recorded()"
    if isinstance(value, np.ndarray):
        items = value.astype(str) if value.dtype.kind in "mM" else value
        shape = "" if value.size else f".reshape({value.shape})"
        return f"np.array({literal(items.tolist())}, {str(value.dtype)!r}){shape}"
    if isinstance(value, np.generic) and value.dtype.kind in "mM":
        return repr(value)
    if isinstance(value, np.generic):
        return literal(value.item())
    if is_from_pandas(value):
        return _of_pandas(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, set | frozenset):
        return f"{value.__class__.__name__}([{', '.join(sorted(map(literal, value)))}])"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, datetime.datetime):
        return f"datetime.datetime.fromisoformat({value.isoformat()!r})"
    if isinstance(value, PurePath) and not value.is_absolute():
        return repr(value.as_posix())
    plain = (bool, int, float, complex, str, bytes, range, datetime.date, datetime.timedelta)
    if value is None or type(value) in plain:
        return repr(value)
    raise NoLiteral(type(value).__name__)


def _of_pandas(value: Any) -> str:
    if value is pd.NA or value is pd.NaT:
        return "pd.NA" if value is pd.NA else "pd.NaT"
    if isinstance(value, pd.Timestamp):
        return f"pd.Timestamp({str(value)!r}{f', tz={str(value.tz)!r}' if value.tz else ''})"
    if isinstance(value, pd.Timedelta | pd.Period):
        frequency = f", {value.freqstr!r}" if isinstance(value, pd.Period) else ""
        return f"pd.{type(value).__name__}({str(value)!r}{frequency})"
    if isinstance(value, pd.Interval):
        return f"pd.Interval({literal(value.left)}, {literal(value.right)}, {value.closed!r})"
    if isinstance(value, pd.DataFrame):
        columns = (f"{n}: {_column(column)}" for n, (_, column) in enumerate(value.items()))
        frame = f"pd.DataFrame({{{', '.join(columns)}}}, range({len(value)}))"
        return (
            f"{frame}.set_axis({literal(value.index)}).set_axis({literal(value.columns)}, axis=1)"
        )
    if isinstance(value, pd.Series):
        return f"{_column(value)}.set_axis({literal(value.index)}).rename({literal(value.name)})"
    if isinstance(value, pd.RangeIndex):
        return f"pd.{value!r}"
    if isinstance(value, pd.MultiIndex):
        levels = [value.get_level_values(number) for number in range(value.nlevels)]
        return f"pd.MultiIndex.from_arrays({literal(levels)})"
    if isinstance(value, pd.Index):
        is_regular = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex) and value.freq
        kind, more = (
            (type(value).__name__, f", freq={value.freqstr!r}") if is_regular else ("Index", "")
        )
        return f"pd.{kind}({_column(value)}, name={literal(value.name)}{more})"
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return f"{_column(value)}.array"
    raise NoLiteral(type(value).__name__)


def _column(values: Any) -> str:
    """A Series. The type of text and dates is left to pandas if it can be, since it has changed."""
    dtype, text = values.dtype, f"pd.Series({literal(list(values))}"
    if isinstance(dtype, pd.CategoricalDtype):
        return f"{text}, dtype=pd.CategoricalDtype({literal(dtype.categories)}, {dtype.ordered}))"
    is_inferred = eval(f"{text})", {"pd": pd, "np": np, "datetime": datetime}).dtype == dtype
    return f"{text})" if is_inferred else f"{text}, dtype={str(dtype)!r})"
