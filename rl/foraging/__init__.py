"""The pheromone experiments: a foraging world, PPO, and studies over tasks, modes and seeds."""
