"""Rates, contrasts, cascades, claims and the choice of policy, as data with no words or figures."""
