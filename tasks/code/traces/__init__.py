"""Trace tasks: generated programs in which a team must follow a request from service to service."""
