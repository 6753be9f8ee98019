"""Grades an ordinary nbgrader assignment, whose tests are cells of its notebooks."""
