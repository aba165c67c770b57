"""From a survey file of any layout to checked numbers."""
