"""Files that `autograder build` copies into each assignment. They never import the kit."""
