"""Which products a survey should show."""
