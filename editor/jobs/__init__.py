"""Each job picks its gaps and judges the candidates for them."""
