"""The foraging world: its rules, what an agent sees, the gates on its field, and its viewer."""
