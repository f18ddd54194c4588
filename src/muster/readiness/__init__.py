"""Whether chosen hosts can take jobs: the verdict of `muster ready`, and its test jobs."""
