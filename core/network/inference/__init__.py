"""Exact inference: nodes, the junction tree, and what is computed on it."""
