"""Finds work that is worth comparing. It reads code, and runs none."""
