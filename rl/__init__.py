"""When should RL agents be allowed to talk? Pure JAX; writes tidy tables."""
