"""Runs a rotary transformer on the live tokens alone, against cached keys and values of the frozen ones."""
