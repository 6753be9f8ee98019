"""Runs a student's cells in a confined process, which answers questions with plain data."""
