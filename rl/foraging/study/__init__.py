"""Many runs as one study: its folder and tables, and the jobs and workers that train it."""
