"""Mends spelling and grammar with the smallest edits."""
