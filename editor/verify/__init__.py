"""Checks on a text: its syntax, its names, and the user's own examples and tests."""
