"""Formulas for intervals, scopes, looks and power. They know nothing of teams."""
