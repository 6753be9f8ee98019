"""`autograder mark`: one question for the whole class, and the grades that wait for a decision."""
