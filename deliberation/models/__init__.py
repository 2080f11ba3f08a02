"""Providers, one a file."""
