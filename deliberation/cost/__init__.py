"""The forecast of an experiment's calls and dollars, and the dry run. Nothing here sends a call."""
