"""Devices, 8-bit layers, and passes over cached keys and values."""
