"""Reads a submission to an ordinary nbgrader assignment, whose tests are in its notebooks."""
