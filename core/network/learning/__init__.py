"""Edges and probability tables from orders, and the rivals that they are tested against."""
