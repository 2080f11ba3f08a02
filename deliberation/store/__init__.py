"""An experiment on disk: one SQLite file of facts, from which every outcome is derived."""
