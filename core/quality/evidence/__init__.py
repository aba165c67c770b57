"""Dempster-Shafer evidence: the rules of combination, and tables of masses that people write."""
