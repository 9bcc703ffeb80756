"""Reproducers for the promise and combinator layers."""
