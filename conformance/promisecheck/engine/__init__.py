"""Runs layers against a target: the child process, the search and the reducer."""
