from autograder.grading.plugin import configure, work
from autograder.harness.data_files import pytest_make_collect_report, pytest_runtest_setup

__all__ = ["pytest_make_collect_report", "pytest_runtest_setup", "work"]

configure(__file__)
