"""Designed experiments: planning their runs, reading their sheets, and what their runs can separate."""
