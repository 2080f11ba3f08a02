"""Running a task's tests, to prove its labels or to grade a patch in the sandbox."""
