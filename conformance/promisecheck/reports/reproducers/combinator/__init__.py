"""Reproducers for the combinator layer."""
