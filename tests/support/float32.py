"""Ways to move a `neurons` class, in any style, into single precision."""

CLASSES = {"perceptron": "Perceptron", "adaline": "Adaline", "sgd": "AdalineSGD"}

_DATA = """
def _with_single_data(method):
    def call(self, X, *rest, **named):
        is_floats = isinstance(X, np.ndarray) and X.dtype.kind == "f"
        return method(self, X.astype(np.float32) if is_floats else X, *rest, **named)
    return call

for _name in ("fit", "partial_fit", "net_input", "predict"):
    if hasattr({0}, _name):
        setattr({0}, _name, _with_single_data(getattr({0}, _name)))
"""
_STATE = """
def _store_single(self, name, value):
    if name not in ("eta", "_eta") and np.dtype(float) == getattr(value, "dtype", "?"):
        value = value.astype(np.float32)
    object.__setattr__(self, name, value)

{0}.__setattr__ = _store_single
"""
WAYS = {"data": _DATA, "state": _STATE, "both": _DATA + _STATE}


def in_float32(exercise, source, way):
    return f"{source}\nimport numpy as np\n{WAYS[way].format(CLASSES[exercise])}"
