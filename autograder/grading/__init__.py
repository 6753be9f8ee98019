"""Reaches the verdict: runs the hidden suites against the sandbox, and names the mistakes."""
