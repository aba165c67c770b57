"""The parts of the configurator's page."""
