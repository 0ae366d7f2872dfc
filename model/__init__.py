"""Tokens, denoisers and the sampler. Private: only the command and the routes are public."""
