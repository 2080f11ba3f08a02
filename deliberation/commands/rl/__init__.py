"""What the `deliberate rl` commands do."""
