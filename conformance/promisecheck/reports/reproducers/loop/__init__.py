"""Reproducers for the loop layer."""
