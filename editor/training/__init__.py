"""Cuts training examples from the user's files."""
