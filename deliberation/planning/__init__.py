"""From settings to a plan of runs that fits what the experiment's folder already holds."""
