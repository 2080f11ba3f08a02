"""Simulated agents with known traits. They validate the statistics and size experiments, and are no evidence."""
