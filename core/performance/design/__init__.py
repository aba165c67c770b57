"""Designing against limits: several responses, variables that follow others, exploration and search."""
