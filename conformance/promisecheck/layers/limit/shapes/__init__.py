"""The programs of the limit layer that are not drawn at random."""
