"""Deadlines, extensions and late penalties."""
