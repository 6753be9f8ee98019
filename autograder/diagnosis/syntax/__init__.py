"""Edits that are matched on the syntax tree of a reference solution."""
