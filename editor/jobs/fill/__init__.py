"""Fills the gaps that the user chose."""
