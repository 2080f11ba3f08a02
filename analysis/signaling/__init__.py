"""Summaries and figures of the signaling game, from tables with a row for each seed."""
