"""Estimates and figures for the pheromone experiments. The unit is the seed."""
