"""The first family of tasks, bugs in Python: their folders, sets, symbols, views, tools and patches."""
