"""Reproducers for the executor layer."""
