"""Gradescope: `bundle` builds the zip, and `run` is what the zip runs for each submission."""
