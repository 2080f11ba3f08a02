"""How calls reach a model: when each may start, and in batches."""
