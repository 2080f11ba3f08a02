"""A user's own policies, models, roles and prompts."""
