"""Judges traces."""
