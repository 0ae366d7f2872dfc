"""Speaks to a model behind an HTTP server. Free of torch."""
