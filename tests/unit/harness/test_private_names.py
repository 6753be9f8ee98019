"""What the harness needs of pytest and Hypothesis beyond their documented interfaces."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.harness import hypothesis_adapter

PYTEST = "pytest has changed: mend autograder/harness/collect.py."
HYPOTHESIS = "Hypothesis has changed: mend autograder/harness/hypothesis_adapter.py."


def make_property():
    @settings(database=None, deadline=None, derandomize=True, max_examples=100)
    @example(x=900)
    @given(x=st.integers(0, 1000))
    def body(work, x):
        raise RuntimeError(x)

    return body


def test_pytest_keeps_a_tests_arguments_in_funcargs(request, tmp_path):
    assert getattr(request.node, "funcargs", {}).get("tmp_path") == tmp_path, PYTEST


class Supplier:
    """Supplies a fixture's value as the collector does."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef, request):
        if fixturedef.argname != "replaced":
            return None
        names = getattr(fixturedef, "argnames", None), hasattr(fixturedef, "cached_result")
        assert names == (("tmp_path",), True), PYTEST
        fixturedef.cached_result = ("supplied", None, None)
        return "supplied"


@pytest.fixture
def replaced(tmp_path):
    pytest.fail(PYTEST)


def test_pytest_takes_a_fixtures_value_from_cached_result(request):
    plugins, supplier = request.config.pluginmanager, Supplier()
    plugins.register(supplier)
    try:
        assert request.getfixturevalue("replaced") == "supplied", PYTEST
    finally:
        plugins.unregister(supplier)


def test_hypothesis_calls_whatever_is_put_in_inner_test():
    test, drawn = make_property(), []
    assert hasattr(getattr(test, "hypothesis", None), "inner_test"), HYPOTHESIS
    hypothesis_adapter.draw(test, {}, drawn.append)
    assert len(drawn) > 50 and {tuple(case) for case in drawn} == {("x",)}, HYPOTHESIS
    with pytest.raises(RuntimeError, match="7"):
        hypothesis_adapter.body_of(test)(work=None, x=7)


def test_hypothesis_lists_the_explicit_examples_and_runs_them_first():
    test, drawn = make_property(), []
    assert len(getattr(test, "hypothesis_explicit_examples", ())) == 1, HYPOTHESIS
    hypothesis_adapter.draw(test, {}, drawn.append)
    assert drawn[0] == {"x": 900}, HYPOTHESIS


def offered(most_calls):
    seen = []

    def fails(case):
        seen.append(case["x"])
        return case["x"] >= 17

    hypothesis_adapter.shrink(make_property(), {}, fails, most_calls)
    return seen


def test_hypothesis_shrinks_past_a_failing_example_and_can_be_stopped():
    assert min(x for x in offered(500) if x >= 17) == 17, HYPOTHESIS
    assert len(offered(3)) == 3, HYPOTHESIS
