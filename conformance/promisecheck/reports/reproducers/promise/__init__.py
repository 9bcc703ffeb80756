"""Reproducers for the promise layer."""
