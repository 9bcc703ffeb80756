"""Judges the traces of the executor layer."""
