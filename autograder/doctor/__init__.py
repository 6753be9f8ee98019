"""Checks that this machine, and the course, are ready for grading."""
