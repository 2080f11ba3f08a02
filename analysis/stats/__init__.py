"""The formulas for intervals and their error rate. They know nothing of teams."""
