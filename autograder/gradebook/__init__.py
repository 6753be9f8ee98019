"""nbgrader's gradebook, and the kit's own tables in it. No other package has SQL."""
