from autograder.grading.plugin import configure, work

__all__ = ["work"]

configure(__file__)
