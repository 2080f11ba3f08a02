"""Making a task's folder from two versions of a project, a commit, or a SWE-bench instance."""
