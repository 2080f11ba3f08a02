"""Simulated seats with known traits, to check the statistics and to size experiments."""
