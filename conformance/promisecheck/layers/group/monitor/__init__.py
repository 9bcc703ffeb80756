"""Judges traces of the group layer."""
