"""Estimates as drawings."""
