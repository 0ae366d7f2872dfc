"""Documents what is undocumented: the structure from the parser, the words from the denoiser."""
