"""`close` gives one answer, whether it gets lists or arrays."""

from math import inf, nan

import numpy as np
import pytest

from autograder.suite import close


@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize(
    ("got", "expected", "options", "agree"),
    [
        ([], [], {}, True),
        ([1000.0, 0.0005], [1000, 0], {}, True),
        ([1000.0, 0.002], [1000, 0], {}, False),
        ([1000.0, 0.0005], [1000, 0], {"each": True}, False),
        ([0.505], [0.5], {"tolerance": 0, "margin": 0.0051}, True),
        ([inf, 1.0], [inf, 2.0], {}, False),
        ([inf, 1.0], [inf, 1.0], {}, True),
        ([nan], [nan], {}, False),
        ([nan], [nan], {"equal_nan": True}, True),
        ([1.0], [1.0, 1.0], {}, False),
        ([[1.0]], [1.0], {}, False),
        (["1"], [1], {}, False),
        ([None], [1], {}, False),
    ],
)
def test_close(form, got, expected, options, agree):
    assert close(form(got), form(expected), **options) is agree
