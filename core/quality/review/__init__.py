"""Which runs go to a person, and what becomes of each grade."""
