"""Teaches a masked model to write in gaps, to end them, and to doubt a wrong token."""
