"""Judges traces of the sync layer."""
