"""Turns what students and markers wrote into HTML that runs no script and requests nothing."""
