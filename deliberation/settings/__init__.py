"""From flags, files and keywords to one checked object of settings."""
