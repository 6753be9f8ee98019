"""Turns whatever a student sent into cells to run and answers to mark. It runs none of it."""
