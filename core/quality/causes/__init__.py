"""What goes with failure: rules for the whole line, and for one run what pushed it and what would mend it."""
