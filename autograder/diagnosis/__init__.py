"""Explains a student's behaviour by variants of the reference solution."""
