"""Calls a pytest suite on some code: a student's, or a reference solution."""
