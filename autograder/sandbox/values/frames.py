"""pandas objects as nested lists of arrays, numbers and text, and back.

The way back runs on the trusted side, on parts that may be forged. So pandas is given no name of a
type or a time zone that has not been checked here.
"""

import re
import sys
from datetime import timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
lazy import pandas as pd

_MOST_CELLS, _MOST_LEVELS = 500_000, 16
_DTYPE = re.compile(r"object|str|string|boolean|U?Int(8|16|32|64)|Float(32|64)")
_FREQUENCY = re.compile(r"-?[0-9]{0,6}[A-Za-z]{1,6}(-[A-Z]{3})?")


class NotPlain(Exception):
    """The object has to stay where it is."""


def is_from_pandas(value: object) -> bool:
    return "pandas" in sys.modules and type(value).__module__.startswith("pandas")


def to_parts(value: Any) -> list[Any]:
    if value is pd.NA or value is pd.NaT:
        return ["missing", value is pd.NA]
    if isinstance(value, pd.Timestamp | pd.Timedelta | pd.Period | pd.Interval):
        return ["scalar", _column(pd.Index([value]))]
    is_table = type(value) in (pd.DataFrame, pd.Series)
    if not (is_table or isinstance(value, pd.Index | pd.api.extensions.ExtensionArray)):
        raise NotPlain
    if max(value.size, len(value)) > _MOST_CELLS:
        raise NotPlain
    if isinstance(value, pd.DataFrame):
        columns = [_column(column) for _, column in value.items()]
        return ["frame", columns, _index(value.index), _index(value.columns)]
    if isinstance(value, pd.Series):
        return ["series", _column(value), _index(value.index), value.name]
    return _index(value) if isinstance(value, pd.Index) else _column(value)


def _index(index: Any) -> list[Any]:
    if isinstance(index, pd.RangeIndex):
        return ["range", index.start, index.stop, index.step, index.name]
    if index.nlevels > _MOST_LEVELS:
        raise NotPlain
    if isinstance(index, pd.MultiIndex):
        return ["levels", [_index(index.get_level_values(n)) for n in range(index.nlevels)]]
    has_frequency = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex)
    return ["index", _column(index), index.name, index.freqstr if has_frequency else None]


def _column(column: Any) -> list[Any]:
    dtype, values = column.dtype, getattr(column, "array", column)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufmM":
        return ["numbers", np.asarray(values)]
    if isinstance(dtype, pd.CategoricalDtype):
        return ["categories", values.codes, _index(dtype.categories), bool(dtype.ordered)]
    if isinstance(dtype, pd.DatetimeTZDtype):
        offset = dtype.tz.utcoffset(None)
        zone = getattr(dtype.tz, "key", None if offset is None else offset.total_seconds())
        if zone is not None:
            return ["zoned", np.asarray(values.tz_convert(None)), zone]
    if isinstance(dtype, pd.PeriodDtype):
        return ["periods", values.asi8, values.freqstr]
    if isinstance(dtype, pd.IntervalDtype):
        return ["intervals", _column(values.left), _column(values.right), values.closed]
    if _DTYPE.fullmatch(str(dtype)):
        return ["objects", list(values), str(dtype)]
    raise NotPlain


def from_parts(parts: Any) -> Any:
    match parts:
        case ["missing", is_na]:
            return pd.NA if is_na else pd.NaT
        case ["scalar", column]:
            return _series(column).iloc[0]
        case ["frame", list(columns), index, labels]:
            rows = from_parts(index)
            if len(rows) * len(columns) <= _MOST_CELLS:
                places = pd.RangeIndex(len(rows))  # Labels may repeat, and would be aligned.
                data = {number: _series(each, places) for number, each in enumerate(columns)}
                frame = pd.DataFrame(data, places).set_axis(rows)
                return frame.set_axis(from_parts(labels), axis="columns")
        case ["series", column, index, name]:
            return _series(column, from_parts(index), _label(name))
        case ["range", int(start), int(stop), int(step), name]:
            if len(range(start, stop, step)) <= _MOST_CELLS:
                return pd.RangeIndex(start, stop, step, name=_label(name))
        case ["levels", list(levels)]:
            if len(levels) <= _MOST_LEVELS and all(level[0] != "levels" for level in levels):
                return pd.MultiIndex.from_arrays([from_parts(level) for level in levels])
        case ["index", column, name, frequency]:
            values = from_parts(column)
            index = pd.Index(values, dtype=values.dtype, name=_label(name), tupleize_cols=False)
            is_regular = frequency and _FREQUENCY.fullmatch(frequency)
            return type(index)(index, freq=frequency) if is_regular else index
        case ["numbers", np.ndarray(ndim=1) as values]:
            return values
        case ["categories", np.ndarray() as codes, categories, bool(ordered)]:
            return pd.Categorical.from_codes(codes, from_parts(categories), ordered)
        case ["zoned", np.ndarray() as values, str() | float() as zone]:
            tz = ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone))
            return pd.DatetimeIndex(values, tz="UTC").tz_convert(tz).array
        case ["periods", np.ndarray() as ordinals, str(freq)] if _FREQUENCY.fullmatch(freq):
            return pd.PeriodIndex.from_ordinals(ordinals, freq=freq).array
        case ["intervals", left, right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(from_parts(left), from_parts(right), closed)
        case ["objects", list(items), str(dtype)] if _DTYPE.fullmatch(dtype):
            values = np.fromiter(map(_label, items), object, len(items))
            return values if dtype == "object" else pd.array(values, dtype=dtype)
    raise ValueError("these are not the parts of a pandas object")


def _series(column: Any, index: Any = None, name: Any = None) -> Any:
    values = from_parts(column)
    return pd.Series(values, index, values.dtype, name)


def _label(value: Any) -> Any:
    """pandas tells a tuple from a list."""
    return tuple(map(_label, value)) if isinstance(value, tuple) else value
