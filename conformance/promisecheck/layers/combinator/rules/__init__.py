"""The rules of the combinator layer."""
