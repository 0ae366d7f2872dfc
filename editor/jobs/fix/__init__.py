"""Finds what looks wrong in code, and proposes repairs."""
