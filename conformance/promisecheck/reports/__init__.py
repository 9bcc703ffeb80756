"""Turns verdicts into things to read, store and run."""
