"""The guide over a Hugging Face causal model."""
