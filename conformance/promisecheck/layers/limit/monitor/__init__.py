"""Judges traces of the limit layer."""
