"""Grades nbgrader assignments with hidden suites. docs/architecture.md maps the packages."""
