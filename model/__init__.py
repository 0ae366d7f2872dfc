"""Tokens, denoisers and the sampler. Jobs reach them through `inference`, in text and scores."""
