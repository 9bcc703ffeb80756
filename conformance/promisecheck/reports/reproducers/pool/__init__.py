"""Reproducers for the pool layer."""
