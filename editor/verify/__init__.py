"""Checks on a text: its syntax, its names, and the user's own test."""
