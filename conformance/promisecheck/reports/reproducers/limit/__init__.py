"""Reproducers for the limit layer."""
