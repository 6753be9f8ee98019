"""Files that `autograder build` releases with each assignment. They never import the kit."""
