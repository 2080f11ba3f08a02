"""Estimates as sentences, captions and tables of text."""
