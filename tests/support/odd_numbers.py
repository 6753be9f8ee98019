"""Right answers whose results turn odd on some calls, for fuzzing the suites."""

import random
import re

ODDITIES = [
    "v * np.nan",
    "v + np.inf",
    "v - np.inf",
    "v * 1e308",
    "v * 0 + 1.7e308",
    "v * 1e200",
    "v * 1e-320",
    "v * 0",
    "np.where(np.arange(v.size).reshape(v.shape) % 2, v, np.nan)",
    "np.where(np.arange(v.size).reshape(v.shape) % 2, v, np.inf)",
    "np.where(np.arange(v.size).reshape(v.shape) % 2, 1.7e308, -1.7e308)",
    "np.full(v.shape, 2**63 - 1)",
    "v[..., None]",
    "v.ravel()[:0]",
    "v.ravel()[:1].reshape(())",
    "np.stack([v, v])",
]

# Wraps each function and public method. A fitted model's numbers are spoilt in place.
_WRAPPER = """
import functools, types, zlib
import numpy as np

def _spoil(value, depth=0):
    if isinstance(value, dict):
        return {{key: _spoil(item, depth) for key, item in value.items()}}
    if isinstance(value, tuple):
        return tuple(_spoil(v, depth) if {part} in (n, -1) else v for n, v in enumerate(value))
    if hasattr(value, "__dict__") and depth < 3:
        for name, item in list(vars(value).items()):
            if name == "steps":
                _spoil(item[-1][1], depth + 1)
            elif name.endswith("_") and zlib.crc32(name.encode()) % 2 != {part} or name == "model":
                vars(value)[name] = _spoil(item, depth + 1)
        return value
    try:
        v = np.asarray(value)
        if v.dtype.kind not in "biuf":
            return value
        v = v.astype(float)
        return np.asarray({oddity}).tolist() if isinstance(value, list) else {oddity}
    except (ValueError, TypeError):
        return value

def _odd(function):
    @functools.wraps(function)
    def call(*given):
        result = function(*given)
        held = [item for each in given for item in getattr(each, "__dict__", {{}}).items()]
        model = {{name: value for name, value in held if name[-1] != "_"}}
        key = zlib.crc32(repr([{seed}, [np.shape(g) for g in given[1:2]], function.__name__,
            [v for v in model.items() if isinstance(v[1], int | float)]]).encode())
        return _spoil(result) if {when} else result
    return call

for _name in {names}:
    _found = globals()[_name]
    if isinstance(_found, type):
        for _method, _function in list(vars(_found).items()):
            if isinstance(_function, types.FunctionType) and _method[0] != "_":
                if _method in ("fit", "partial_fit") or {part} == -1:
                    setattr(_found, _method, _odd(_function))
    else:
        globals()[_name] = _odd(_found)
"""
_ANY_CALL = ["True", "key % 2", "key % 5 == 0"]
_SOME_FITS = [
    "model.get('shuffle') and model['eta'] < 1e-5",
    "model.get('shuffle') and model['eta'] < 1e-5 and model['n_epochs'] == 3",
    "1e-9 < model['eta'] < 1e-5",
    "model['n_epochs'] > 1",
]


def spoilt(source, seed):
    """The source with one oddity on some of its calls. The seed decides which."""
    rng = random.Random(seed)
    return source + _WRAPPER.format(
        oddity=ODDITIES[seed % len(ODDITIES)],
        when=rng.choice(_ANY_CALL + _SOME_FITS * ("n_epochs" in source)),
        part=rng.choice([-1, 0, 1]),
        names=re.findall(r"^(?:def|class) (\w+)", source, re.M),
        seed=seed,
    )
