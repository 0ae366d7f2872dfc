"""Teaches a masked model gaps, their lengths, and mistakes."""
