"""Questionnaires that people answer in a browser, and what their answers tell so far."""
