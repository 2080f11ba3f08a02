"""From tables of runs to estimates, and from those to words, figures and the report."""
