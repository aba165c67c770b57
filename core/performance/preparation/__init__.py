"""From a table to what a regression reads: its rows, its inputs, and where it has data."""
