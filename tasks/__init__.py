"""Bug-finding tasks: what one is, how a folder becomes one, and how its labels are proved."""
