"""Teaches a masked model gaps and their lengths."""
